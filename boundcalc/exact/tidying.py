"""A formula as a paper would write it. Every step is an identity under the provisos."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.exact.corners import extreme
from boundcalc.exact.factoring import expanded, factored, gathered
from boundcalc.exact.provisos import Provisos
from boundcalc.expr import Relation, build
from boundcalc.expr.node import node_of
from boundcalc.expr.relation import NEGATIVE, POSITIVE, ZERO, definite, side, symbols_of
from boundcalc.expr.structure import parts
from boundcalc.expr.substitution import replaced
from boundcalc.syntax import to_text
from boundcalc.syntax.print.layout import is_negative

_MOST_DISTINCT_PARTS = 32
_LONGEST_RADICAND = 20


def tidy(expr: sp.Expr, facts: Provisos) -> sp.Expr:
    """A formula that equals `expr` wherever that has a value and the provisos hold.

    >>> from boundcalc.syntax import read_formula
    >>> to_text(tidy(read_formula("-log(delta/2)/(2 eps^2)"), Provisos()))
    'log(2/δ)/(2ε²)'
    """

    @cache
    def visit(part: sp.Expr) -> sp.Expr:
        if not part.args or (node := node_of(part)).binds:
            return part
        with suppress(BoundcalcError):
            part = _settled(node.build(*map(visit, part.args)), facts)
            forms = [part, *(_upright(form, facts) for form in (part, *_forms(part, facts)))]
            return min(dict.fromkeys(forms), key=_length)
        return part

    return visit(expr) if len(parts(expr)) <= _MOST_DISTINCT_PARTS else expr


def tidy_relation(relation: Relation, facts: Provisos) -> Relation:
    """`facts` must not rest on the relation itself."""
    return Relation(tidy(relation.left, facts), relation.op, tidy(relation.right, facts))


@lru_cache(maxsize=4096)
def _length(expr: sp.Expr) -> int:
    """As printed. Minus signs and fraction bars count extra, and so does being a sum."""
    text = to_text(expr).replace(" ", "")
    signs = 3 * (text.count("−") + text.startswith("−")) + 2 * text.count("/")
    return len(text) + signs + 2 * bool(expr.is_Add)


def _settled(expr: sp.Expr, facts: Provisos) -> sp.Expr:
    """What is always better."""
    if expr.func in (sp.Min, sp.Max):
        return extreme(1 if expr.func is sp.Max else -1, expr.args, facts)
    if expr.func is sp.Abs:
        number, rest = factored(expr.args[0]).primitive()
        factors = [number, *sp.Mul.make_args(rest)]
        return build.multiply(_absolute(factor, facts) for factor in factors)
    if expr.func is sp.log:
        base, exponent = expr.args[0].as_base_exp()
        if not exponent.is_Integer and facts.signs(base) == POSITIVE:
            return exponent * _settled(build.logarithm(base), facts)
        if not expr.is_number and facts.signs(expr) == NEGATIVE:
            return -_negated(expr, facts)
    if expr.is_Pow and expr.exp.is_Rational and not expr.exp.is_Integer:
        has_fraction = any(p.is_Pow and p.exp.is_negative for p in parts(expr.base))
        is_short = has_fraction and build.measure(expr.base)[0] <= _LONGEST_RADICAND
        base = _upright(factored(expr.base), facts) if is_short else expr.base
        factors = [part for factor in sp.Mul.make_args(base) for part in factor.primitive()]
        free = [f for f in factors if facts.signs(f) == POSITIVE]
        rest = sp.Mul(*(f for f in factors if f not in free))
        pairs = (f.args if f.is_Pow and facts.signs(f.base) == POSITIVE else (f, 1) for f in free)
        return build.multiply(build.power(b, e * expr.exp) for b, e in (*pairs, (rest, 1)))
    return _merged(expr, facts) if expr.is_Mul else expr


def _absolute(expr: sp.Expr, facts: Provisos) -> sp.Expr:
    if turn := side(facts.signs(expr)):
        return turn * expr
    return build.absolute(-expr if expr.could_extract_minus_sign() else expr)


def _merged(product: sp.Expr, facts: Provisos) -> sp.Expr:
    """One power of each positive base."""
    exponents: dict[sp.Expr, list[sp.Expr]] = {}
    for factor in product.args:
        base, exponent = factor.as_base_exp() if not factor.is_number else (factor, sp.S.One)
        exponents.setdefault(base, []).append(exponent)
    return build.multiply(
        build.power(base, exponent)
        for base, own in exponents.items()
        for exponent in (
            [factored(sp.Add(*own))] if own[1:] and facts.signs(base) == POSITIVE else own
        )
    )


def _forms(expr: sp.Expr, facts: Provisos) -> Iterator[sp.Expr]:
    """Equal formulas that may be shorter."""
    if expr.func is sp.exp:
        yield _as_powers(expanded(expr.exp))
    if expr.is_Pow and expr.base.is_Add and expr.exp.is_Integer:
        yield build.multiply(build.power(part, expr.exp) for part in expr.base.primitive())
    if expr.is_Pow and not expr.exp.is_Rational and facts.signs(expr.base) == POSITIVE:
        yield build.power(build.power(expr.base, -1), -expr.exp)
    if expr.is_Add:
        if not all(map(is_negative, expr.args)):
            yield build.add(map(_added_logarithm, expr.args))
        yield gathered(expr)
        yield _one_logarithm(expr)
    is_nested = expr.is_Add or (expr.is_Mul and any(f.as_base_exp()[0].is_Add for f in expr.args))
    if is_nested and not _is_plain(expr):
        yield factored(expr)
        yield expanded(expr)
        yield from _in_roots(expr, facts)


def _is_plain(expr: sp.Expr) -> bool:
    """Whether it is a sum of symbols and numbers."""
    return bool(expr.is_Add) and all(term.as_coeff_Mul()[1].is_Atom for term in expr.args)


def _as_powers(exponent: sp.Expr) -> sp.Expr:
    """exp(k log u + c) as uᵏ·exp(c)."""
    powers: dict[sp.Expr, sp.Expr] = {}
    for term in sp.Add.make_args(exponent):
        log = next((f for f in sp.Mul.make_args(term) if f.func is sp.log), None)
        base = sp.E if log is None else log.args[0]
        powers[base] = powers.get(base, ZERO) + (term if log is None else term / log)
    return build.multiply(build.power(base, gathered(k)) for base, k in powers.items())


def _added_logarithm(term: sp.Expr) -> sp.Expr:
    """−c log(1/u) as c log u."""
    log = next((f for f in term.args if term.is_Mul and f.func is sp.log), None)
    if log is None or not is_negative(term):
        return term
    return -term / log * build.logarithm(build.power(log.args[0], -1))


def _one_logarithm(total: sp.Expr) -> sp.Expr:
    """log u − log v as log(u/v)."""
    logs = [term for term in total.args if term.func is sp.log or (-term).func is sp.log]
    if len(logs) < 2:
        return total
    inside = (t.args[0] if t.func is sp.log else build.power((-t).args[0], -1) for t in logs)
    return total - sp.Add(*logs) + build.logarithm(build.multiply(inside))


def _in_roots(expr: sp.Expr, facts: Provisos) -> Iterator[sp.Expr]:
    """Factored with a root r = √(a·t + b) in place of t, which is (r² − b)/a."""
    roots = [p for p in parts(expr) if p.is_Pow and p.base.is_Add and (2 * p.exp).is_odd]
    if len({root.base for root in roots}) != 1:
        return
    inside, r = roots[0].base, sp.Dummy("r")
    for t in (t for t in symbols_of(inside) if not expr.has(sp.sqrt(t))):
        if (linear := build.linear(inside, t)) and definite(facts.signs(linear[0])):
            changes = {root: r ** (2 * root.exp) for root in roots}
            changes[t] = (r**2 - linear[1]) / linear[0]
            yield replaced(factored(replaced(expr, changes)), {r: build.power(inside, sp.S.Half)})
            return


def _upright(expr: sp.Expr, facts: Provisos) -> sp.Expr:
    """With minus signs moved into the factors that are negative, or else into a difference."""
    factors, sign = list(sp.Mul.make_args(expr)), 1
    turnable = []
    for index, factor in enumerate(factors):
        base, exponent = factor.as_base_exp()
        if not exponent.is_Integer or base is expr or not (base.is_Add or base.func is sp.log):
            continue
        if (turn := side(facts.signs(base))) == -1:
            factors[index] = build.power(_negated(base, facts), exponent)
            sign *= (-1) ** (exponent % 2)
        elif turn is None and exponent.is_odd:
            turnable.append(index)
    if turnable and sign * expr.as_coeff_Mul()[0] < 0:
        base, exponent = factors[turnable[0]].as_base_exp()
        factors[turnable[0]], sign = build.power(_negated(base, facts), exponent), -sign
    return build.multiply([sp.S(sign), *factors])


def _negated(expr: sp.Expr, facts: Provisos) -> sp.Expr:
    """−log u as log(1/u)."""
    if expr.func is not sp.log:
        return -expr
    return build.logarithm(tidy(build.power(expr.args[0], -1), facts))
