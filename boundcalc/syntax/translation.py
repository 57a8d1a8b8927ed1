"""Between sympy expressions and the checker's terms.

>>> from boundcalc.checker.terms import write
>>> from boundcalc.syntax import read_formula
>>> write(term_of(read_formula("1 - 2 sqrt(x)/(3 y)")))
'1 - 2*sqrt(x)/(3*y)'
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy as sp

from boundcalc.checker.terms import (
    INFINITY,
    Assertion,
    Rejected,
    Term,
    number,
    plus,
    read_term,
    subterms,
    symbols,
    times,
    write,
)
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build
from boundcalc.expr.build import MinusOneTo
from boundcalc.expr.node import node_named, node_of, nodes
from boundcalc.expr.nodes.binders import Binding, Operator, opened
from boundcalc.expr.relation import DOMAIN_WORDS, declared_signs, symbol


@lru_cache(maxsize=1024)
def checker_name(name: str) -> str:
    """The name itself if the checker reads it as a symbol, and else one that no other name gets.

    >>> checker_name("x_1"), checker_name("f(x)")
    ('x_1', 'q__f_28_x_29_')
    """
    with suppress(Rejected):
        if read_term(name) == name and not name.startswith("q__"):
            return name
    return "q__" + "".join(c if c.isascii() and c.isalnum() else f"_{ord(c):x}_" for c in name)


@lru_cache(maxsize=4096)
def term_of(expr: sp.Expr) -> Term:
    """The same formula, operation by operation."""
    if expr.is_Symbol:
        return checker_name(expr.name)
    if expr.is_Rational:
        return number(Fraction(int(expr.p), int(expr.q)))
    if expr is sp.E or expr is sp.pi:
        return ("exp", 1) if expr is sp.E else ("pi",)
    if expr.is_Atom and expr.is_infinite:
        return INFINITY if expr is sp.oo else ("-", INFINITY)
    if isinstance(expr, Binding):
        index, term, low, high = map(term_of, opened(expr))
        return (node_of(expr).spellings[0], term, index, low, high)
    if expr.is_Add:
        return plus(map(term_of, sorted(expr.args, key=_is_subtracted)))
    if _is_subtracted(expr):
        coefficient, rest = expr.as_coeff_Mul()
        return ("-", _quotient([-coefficient, *sp.Mul.make_args(rest)]))
    if expr.is_Mul or _is_divisor(expr):
        return _quotient(list(sp.Mul.make_args(expr)))
    if expr.is_Pow:
        return _power(expr.base, expr.exp)
    if isinstance(expr, MinusOneTo):
        return _power(-sp.S.One, expr.args[0])
    return (expr.func.__name__, *map(term_of, expr.args))


def assertion_of(relation: Relation) -> Assertion:
    """The same relation, with 0 < |u| as u ≠ 0."""
    if relation.nonzero is not None:
        return Assertion(term_of(relation.nonzero), "!=", 0)
    return Assertion(term_of(relation.left), relation.op, term_of(relation.right))


def typed_statement(
    claim: Assertion,
    assume: Iterable[Assertion] = (),
    values: Mapping[str, Term] | None = None,
    integers: Collection[sp.Symbol | str] = (),
    signed: Iterable[sp.Symbol] = (),
) -> dict[str, Any]:
    """The JSON `typed`. Its symbols are positive, but those of `signed` are as declared."""
    assume, values = list(assume), values or {}
    sides = (side for fact in (claim, *assume) for side in (fact.left, fact.right))
    left = sorted(symbols(*sides, *values.values()) - values.keys())
    whole = {checker_name(str(x)) for x in integers}
    domains = {
        checker_name(x.name): DOMAIN_WORDS[declared_signs(x)] for x in signed if not x.is_positive
    }
    return {
        "claim": str(claim),
        "assume": list(dict.fromkeys(map(str, assume))),
        "values": {name: write(value) for name, value in values.items()},
        "domains": {x: domains.get(x, "positive") for x in left},
        "integers": [x for x in left if x in whole],
    }


def _is_subtracted(expr: sp.Expr) -> bool:
    return bool(expr.as_coeff_Mul()[0].is_negative)


def _is_divisor(expr: sp.Expr) -> bool:
    return bool(expr.is_Pow and expr.exp.is_Rational and expr.exp.is_negative)


def _quotient(factors: list[sp.Expr]) -> Term:
    above: list[Term] = []
    below: list[Term] = []
    for factor in factors:
        if factor.is_Rational:
            above.append(number(int(factor.p)))
            below.append(int(factor.q))
        elif _is_divisor(factor):
            below.append(_power(factor.base, -factor.exp))
        else:
            above.append(term_of(factor))
    return times(above) if times(below) == 1 else ("/", times(above), times(below))


def _power(base: sp.Expr, exponent: sp.Expr) -> Term:
    inner = term_of(build.shown_base(base))
    if exponent == 1:
        return inner
    return ("sqrt", inner) if exponent is sp.S.Half else ("**", inner, term_of(exponent))


def formula_of(term: Term, known: Mapping[str, sp.Symbol]) -> sp.Expr:
    """The term as the engines take it, in the symbols that are `known` by its names."""
    if isinstance(term, str):
        return known[term]
    if not isinstance(term, tuple):
        return sp.Rational(Fraction(term))
    if term in (INFINITY, ("-", INFINITY)):
        return sp.oo if term == INFINITY else -sp.oo
    if isinstance(record := node_named(term[0]), Operator):
        low, high = (formula_of(limit, known) for limit in term[3:])
        index = symbol(f"{term[2]}#index{len(known)}", record.index_signs(low, high))
        return record.build(index, formula_of(term[1], {**known, term[2]: index}), low, high)
    name, args = term[0], [formula_of(arg, known) for arg in term[1:]]
    match name:
        case "pi":
            return sp.pi
        case "+":
            return build.add(args)
        case "*" | "-":
            return build.multiply([-sp.S.One, *args] if name == "-" else args)
        case "/":
            return build.multiply([args[0], build.power(args[1], -sp.S.One)])
        case "**" | "sqrt":
            return build.power(args[0], args[1] if args[1:] else sp.S.Half)
    for node in (node for node in nodes() if node.head.__name__ == name):
        return node.build(*args)
    raise BoundcalcError(f"{name} is not a function that the prover knows.")


def operations_of(term: Term, known: Mapping[str, sp.Symbol]) -> Iterator[sp.Expr]:
    """Each quotient's divisor, power and function in the term, as a formula with the same domain.

    Unlike `formula_of`, they keep what cancels: x/x has 1/x, and (n − 1)⁰ is not 1.
    """
    for part in reversed(dict.fromkeys(subterms(term, enters=False))):
        match part:
            case ("/", _, below):
                yield sp.Pow(formula_of(below, known), -1, evaluate=False)
            case ("**" | "sqrt", base, *exponent):
                power = formula_of(exponent[0], known) if exponent else sp.S.Half
                yield sp.Pow(formula_of(base, known), power, evaluate=False)
            case (name, _, *_) if name not in ("+", "-", "*"):
                yield formula_of(part, known)
