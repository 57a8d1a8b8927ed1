"""The range of an index, and the region in which the index is one more variable."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

import sympy as sp

from boundcalc.expr import Relation, build, fresh_symbol
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.nodes.binders import Opened
from boundcalc.expr.relation import ONE, ZERO
from boundcalc.expr.structure import is_whole
from boundcalc.expr.substitution import replaced
from boundcalc.facts import Assumptions
from boundcalc.orders.forms import monomials
from boundcalc.orders.forms.monomials import Atom, Exp, Form, Log, Mono
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Setting, Stuck
from boundcalc.syntax import to_text

_MOST_REGIONS = 80


class OrderEstimator(ABC):
    """What the rules for one formula share. They call back through it, for the sums in a term."""

    def __init__(self, is_rough: bool, taken: Iterable[sp.Symbol]) -> None:
        self.taken = tuple(taken)
        self.is_rough = is_rough  # whether an exponent may be left with an unknown factor
        self.unknowns: list[sp.Symbol] = []
        self.rules: list[str] = []  # in words, for the certificate
        self._regions: dict[Setting, BaseRegion] = {}

    @abstractmethod
    def order(self, region: BaseRegion, expr: sp.Expr) -> sp.Expr:
        """An elementary formula with the sign and the order of `expr`, or ±∞."""

    def finite(self, region: BaseRegion, expr: sp.Expr) -> sp.Expr:
        if is_infinite(found := self.order(region, expr)):
            raise Stuck(f"{to_text(expr)} diverges")
        return found

    def unknown_constant(self) -> sp.Symbol:
        """For a factor between two positive constants, in an exponent of one sign.

        The formula is monotone in it, so an order that holds for each constant value is its order.
        """
        self.unknowns.append(fresh_symbol("theta", (*self.taken, *self.unknowns)))
        return self.unknowns[-1]

    def inside(
        self, region: BaseRegion, of: Opened, is_discrete: bool, is_whole: bool = True
    ) -> BaseRegion:
        """The index is never the large variable: its small values count."""
        t, _, low, high = of
        op: Literal["<", "<="] = "<=" if is_discrete else "<"
        ends = [Relation(low, op, t)] * (low != 0) + [Relation(t, op, high)] * (high is not sp.oo)
        setting = region.setting.assuming(*ends)
        integers = setting.integers | ({t} if is_discrete and is_whole else set())
        setting = replace(setting, variables=(*setting.variables, t), integers=integers)
        if setting not in self._regions:
            if len(self._regions) == _MOST_REGIONS:
                raise Stuck("the sums fall into too many pieces")
            self._regions[setting] = region.nested(setting)
        return self._regions[setting]


class IndexRange(NamedTuple):
    """A range within [0, ∞], as its dyadic blocks see it."""

    region: BaseRegion  # with the index
    index: sp.Symbol
    low: sp.Expr
    high: sp.Expr
    top: sp.Expr  # of the order of `high`, and positive even if the range is empty
    share: sp.Expr  # how much of one block the range fills: at most about 1, and 0 if it is empty
    grain: Callable[[sp.Expr], sp.Expr]  # how much of its block one term fills

    def at(self, mono: Mono, x: sp.Expr) -> sp.Expr:
        return replaced(written_mono(mono), {self.index: x})


def is_infinite(x: sp.Expr) -> bool:
    return x is sp.oo or x is -sp.oo


def is_bounded(region: BaseRegion, x: sp.Expr) -> bool:
    return not is_infinite(x) and region.surely_below(region.size(x), monomials.ONE)


def check_values(region: BaseRegion, parts: Iterable[sp.Expr]) -> None:
    """Raises Stuck if a finite part may have no value, which ∞ beside it would hide."""
    for part in parts:
        if not is_infinite(part):
            region.size(part)


def smallest(*values: sp.Expr) -> sp.Expr:
    finite = [x for x in values if x is not sp.oo]
    return build.minimum(*finite) if finite else sp.oo


def total(*values: sp.Expr) -> sp.Expr:
    return sp.oo if sp.oo in values else build.add(values)


def fresh_index(region: BaseRegion, of: Opened) -> sp.Symbol:
    """A positive symbol, with the name of the index if that is free."""
    others = {x for part in of[1:] for x in part.free_symbols} - {of.index}
    setting = region.setting
    assumed = (x for relation in setting.assume for x in relation.free_symbols)
    name = fresh_symbol(of.index.name, (*others, *assumed, *setting.variables, *setting.constants))
    return sp.Symbol(name.name, positive=True)


def from_one(region: BaseRegion, of: Opened) -> Opened:
    """The same terms, for a positive index between whole limits. One limit must be finite."""
    index, term, low, high = of
    t = fresh_index(region, of)
    low, high = (
        x if is_infinite(x) or is_integer(region, x) else rounded(x)
        for x, rounded in ((low, build.ceiling), (high, build.floor))
    )
    if is_infinite(low):
        return Opened(t, replaced(term, {index: high + 1 - t}), ONE, sp.oo)
    if region.is_positive(low):
        return Opened(t, replaced(term, {index: t}), low, high)
    return Opened(t, replaced(term, {index: t + low - 1}), ONE, count(Opened(t, term, low, high)))


def term_at(of: Opened, x: sp.Expr) -> sp.Expr:
    try:
        return replaced(of.term, {of.index: x})
    except Undefined:
        raise Stuck(f"a term has no value at {to_text(of.index)} = {to_text(x)}") from None


def is_integer(region: BaseRegion, x: sp.Expr) -> bool:
    return is_whole(x, region.setting.integers)


def count(of: Opened) -> sp.Expr:
    """The number of terms, unless that is negative."""
    return sp.oo if of.high is sp.oo else of.high - of.low + 1


def has_terms(region: BaseRegion, of: Opened) -> bool:
    return of.high is sp.oo or region.sign(of.high - of.low) in (0, 1)


def length(region: BaseRegion, of: Opened) -> sp.Expr:
    """The number of terms."""
    if has_terms(region, of):
        return count(of)
    if region.is_constant(count(of)):
        return count(of) if region.cell.has_sign(count(of), {1}) else ZERO
    sign = region.sign(count(of))
    return build.maximum(ZERO, count(of)) if sign is None else count(of) if sign > 0 else ZERO


def written(form: Form, values: Mapping[Atom, sp.Expr] | None = None) -> sp.Expr:
    """A formula for a form that is right on any region, with `values` for some of its atoms."""
    return build.add(build.minimum(*(written_mono(m, values) for m in term)) for term in form)


def written_mono(mono: Mono, values: Mapping[Atom, sp.Expr] | None = None) -> sp.Expr:
    def factor(atom: Atom, exponent: sp.Expr) -> sp.Expr:
        if isinstance(atom, Exp):
            return build.exponential(exponent * (values or {}).get(atom, atom.argument))
        if isinstance(atom, Log):
            return build.power(sp.log(sp.E + written_mono(atom.mono, values)), exponent)
        return build.power((values or {}).get(atom, atom), exponent)

    return build.multiply(factor(*pair) for pair in mono.powers.items())


def leaves(form: Form) -> list[Atom]:
    """The atoms, with those inside a logarithm in its place."""
    found = (
        leaves(((atom.mono,),)) if isinstance(atom, Log) else [atom]
        for atom in monomials.atoms(form)
    )
    return list(dict.fromkeys(leaf for each in found for leaf in each))


def opened_form(region: BaseRegion, form: Form) -> Form:
    """With log x as min(x − 1, log(e + x)) where x may near 1, and x/y − 1 as (x − y)/y."""
    logs = [x for x in leaves(form) if isinstance(x, sp.log) and x in region.lookalikes]
    values = {x: written(opened_form(region, region.lookalikes[x])) for x in logs}
    sums = (x for x in leaves(form) if isinstance(x, sp.Add))
    values |= {x: sp.together(x) for x in sums if sp.denom(sp.together(x)).free_symbols}
    return region.form(written(form, values)) if values else form


def for_large_index(region: BaseRegion, t: sp.Symbol) -> BaseRegion:
    """For a term without other variables. Its first values lie between two constants."""
    return region.nested(Setting((t,), t, region.cell.relations))


def eventual_form(inner: BaseRegion, t: sp.Symbol, term: sp.Expr) -> Form | None:
    """The order of a positive term of a sum that has no variable but its index."""
    if term.free_symbols & inner.varying != {t}:
        return None
    facts = Assumptions(inner.setting.assume, inner.setting.integers)
    needs = facts.requirements(term)
    if not all(need.is_met(facts.exact_signs) for need in needs) or facts.exact_signs(term) != {1}:
        return None
    tail = for_large_index(inner, t)
    form = tail.form(term)
    return form if all(x == t or isinstance(x, Exp) for x in leaves(form)) else None


def plain(region: BaseRegion, x: sp.Expr) -> sp.Expr:
    """A formula of the same sign and order, without its dominated parts."""
    if is_infinite(x) or x.is_Atom:
        return x
    sign, form = region.signed(x)
    return sign * written(region.pruned(form))
