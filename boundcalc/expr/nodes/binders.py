"""Sums, products and integrals.

Each is `head(index, term, low, high)`, and a limit may be infinite. A sum or a product runs over
the whole numbers between its limits, and an integral changes its sign with their order. The index
is a placeholder that no value can reach, so an engine works on the `opened` form.

>>> from boundcalc.syntax import read_formula
>>> opened(read_formula("sum(1/t, t, m + 1, T)"))
Opened(index=t, term=1/t, low=m + 1, high=T)
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import sympy as sp

from boundcalc.enclose.program import Computable
from boundcalc.errors import BoundcalcError, quoted
from boundcalc.expr import build, structure
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.node import (
    EVERYWHERE,
    IsWhole,
    Node,
    SignsOf,
    Ways,
    is_met,
    node_of,
    operands,
    register,
)
from boundcalc.expr.relation import (
    ANY,
    DOMAIN_WORDS,
    NONNEGATIVE,
    ONE,
    POSITIVE,
    ZERO,
    Relation,
    Signs,
    declared_signs,
    fresh_symbol,
    side,
    symbol,
    symbols_of,
)
from boundcalc.expr.structure import JUMPS, parts
from boundcalc.expr.substitution import replaced

if TYPE_CHECKING:
    from boundcalc.expr.compiled_binding import CompiledBinding

_MOST_WRITTEN = 16  # Terms of a `definition`.


class Binding(sp.Function):  # type: ignore[misc]
    nargs = 4
    is_real = True

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        index, term, low, high = self.args
        return {*(term.free_symbols - {index}), *low.free_symbols, *high.free_symbols}

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    def _eval_evalf(self, bits: int) -> None:
        """Only an enclosure gives it a value."""

    def doit(self, **hints: Any) -> sp.Expr:
        """sympy's own Sum, Product or Integral, for a user."""
        index, term, low, high = opened(self)
        adopted = node_of(self).adopts
        assert adopted
        return adopted(term.doit(**hints) if hints.get("deep", True) else term, (index, low, high))

    def _sympystr(self, printer: Any) -> str:
        index, term, low, high = map(printer.doprint, opened(self))
        return f"{node_of(self).spellings[0]}({term}, {index}, {low}, {high})"


class Sum(Binding):
    pass


class Prod(Binding):
    pass


class Integral(Binding):
    pass


class Exists(sp.Function):  # type: ignore[misc]
    nargs = 1
    is_real = True


class Opened(NamedTuple):
    """The parts of a sum, a product or an integral, with an ordinary symbol as the index."""

    index: sp.Symbol
    term: sp.Expr
    low: sp.Expr
    high: sp.Expr


def opened(expr: sp.Expr, taken: Iterable[sp.Symbol] = ()) -> Opened:
    """The index keeps its typed name, unless a symbol of `expr` or one of `taken` has that."""
    bound, term, low, high = expr.args
    name = fresh_symbol(index_name(expr), (*symbols_of(expr), *taken)).name
    index = symbol(name, declared_signs(bound))
    return Opened(index, replaced(term, {bound: index}), low, high)


def index_name(expr: sp.Expr) -> str:
    """As it was typed."""
    return str(expr.args[0].name.partition("#")[0])


def bindings(expr: sp.Expr) -> list[sp.Expr]:
    """The sums, products and integrals of a formula that lie in the term of no other."""
    return [part for part in parts(expr) if isinstance(part, Binding)]


def with_factors_out(expr: sp.Expr) -> sp.Expr:
    """An equal formula, in which factors free of the index stand before their sum or integral."""
    found = (part for part in parts(expr) if isinstance(part, Binding | Exists))
    return replaced(expr, {each: node_of(each).computed(each) for each in found})


def stands_in_binding(x: sp.Symbol, *formulas: sp.Expr) -> bool:
    """Whether x is in the term or a limit of a sum, a product or an integral."""
    return any(each.has(x) for formula in formulas for each in formula.atoms(Binding))


def whole_limits(*formulas: sp.Expr) -> set[str]:
    """The symbols that are a limit of a sum or a product, alone or plus a whole number."""
    found = (each for formula in formulas for each in formula.atoms(Sum, Prod))
    limits = (limit.as_coeff_Add() for each in found for limit in each.args[2:])
    return {x.name for shift, x in limits if shift.is_Integer and x.is_Symbol and not x.is_Dummy}


class Operator(Node):
    """What a sum, a product and an integral share."""

    operation = "binding"
    binds = True
    arity = 4
    empty: ClassVar[sp.Expr] = ZERO
    is_discrete: ClassVar[bool] = True

    def index_signs(self, low: sp.Expr, high: sp.Expr) -> Signs:
        """The signs with which the index may be declared, before its term is built."""
        return (
            POSITIVE if _is_above_zero(low, True) else NONNEGATIVE if _is_above_zero(low) else ANY
        )

    def build(self, *args: sp.Expr) -> sp.Expr:
        """`index` is any symbol. Its declared signs must hold between the limits."""
        index, term, low, high = args
        if low is sp.oo or high is -sp.oo:
            raise BoundcalcError("the limits are in the wrong order, so put the lower one first")
        if self.is_empty(low, high):
            return self.empty
        # A placeholder that depends only on the term, so that equal formulas are equal.
        used = {x.dummy_index for x in term.atoms(sp.Dummy) if x != index}
        used |= {x.args[0].dummy_index for x in term.atoms(Binding)}  # A value may bring its own.
        level = next(k for k in count() if k not in used)
        name = f"{index.name.partition('#')[0]}#{level}"
        bound = sp.Dummy(name, dummy_index=level, **{DOMAIN_WORDS[declared_signs(index)]: True})
        term = replaced(term, {index: bound})
        self.check_ends(bound, term, low, high)
        return self.head(bound, term, low, high, evaluate=False)

    def rebuilt(self, expr: sp.Expr, args: tuple[sp.Expr, ...]) -> sp.Expr:
        """The index keeps only the signs that its new limits show."""
        index, term, low, high = args
        signs = declared_signs(index) | self.index_signs(low, high)
        if (low, high) == expr.args[2:] or signs == declared_signs(index):
            return self.build(*args)
        wider = symbol(index.name, signs)
        return self.build(wider, replaced(term, {index: wider}), low, high)

    def is_empty(self, low: sp.Expr, high: sp.Expr) -> bool:
        if low.is_infinite or high.is_infinite:
            return False
        rounded = low.is_number and high.is_number
        return build.sign(high - (build.ceiling(low) if rounded else low)) == -1

    def check_ends(self, index: sp.Symbol, term: sp.Expr, low: sp.Expr, high: sp.Expr) -> None:
        """Raises Undefined if a first or last term is sure to be there, and has no value."""
        if low.is_infinite or high.is_infinite or _is_above_zero(high - low):
            for end in (x for x in (low, high) if x.is_Integer):
                try:
                    replaced(term, {index: end})
                except Undefined as error:
                    where = f"{index.name.partition('#')[0]} = {quoted(end)}"
                    raise Undefined(f"at {where} {error}") from None

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return ((Relation(ZERO, "<", Exists(expr, evaluate=False)),),)

    def definition(self, expr: sp.Expr) -> sp.Expr | None:
        """A short sum or product, written out."""
        index, term, low, high = expr.args
        if self.is_discrete and low.is_Integer and high.is_Integer and high - low < _MOST_WRITTEN:
            with suppress(Undefined):
                terms = [replaced(term, {index: sp.Integer(k)}) for k in range(low, high + 1)]
                return (build.multiply if self.empty else build.add)(terms)
        return None

    def inputs(self, expr: sp.Expr) -> tuple[sp.Expr, ...]:
        return *self.operands(expr), *self.computable(expr).symbols

    def computable(self, expr: sp.Expr) -> "CompiledBinding":
        from boundcalc.expr.compiled_binding import CompiledBinding

        return CompiledBinding.of(expr)

    def computed(self, expr: sp.Expr) -> sp.Expr:
        from boundcalc.expr.linearity import factored_out

        is_finite = not any(limit.is_infinite for limit in expr.args[2:])
        return expr if self.empty else factored_out(expr, self.is_discrete and is_finite)

    def is_whole(self, expr: sp.Expr, is_whole: IsWhole) -> bool:
        index, term, *_ = expr.args
        integers = {index, *filter(is_whole, symbols_of(expr))}
        return self.is_discrete and structure.is_whole(term, integers)

    def signs_inside(self, expr: sp.Expr, part: sp.Expr, signs_of: SignsOf) -> Signs:
        """The signs of a formula in the bound index of `expr`, between the limits."""
        index, _, low, high = expr.args
        # Of an integral, the closed interval is looked at.
        found = signs_of(part) if self.is_discrete or not part.has(index) else ANY
        if self.is_discrete or self.is_ordered(expr, signs_of):
            step = sp.Dummy(f"step {index.name}", dummy_index=index.dummy_index, nonnegative=True)
            for end in (end for end in (low + step, high - step) if not end.is_infinite):
                with suppress(BoundcalcError):
                    found &= signs_of(replaced(part, {index: end})) if found - POSITIVE else found
        return found

    def is_ordered(self, expr: sp.Expr, signs_of: SignsOf) -> bool:
        _, _, low, high = expr.args
        return bool(low.is_infinite or high.is_infinite) or signs_of(high - low) <= NONNEGATIVE

    def has_value(self, expr: sp.Expr, signs_of: SignsOf) -> bool:
        """Whether signs show it. They show no convergence, and no integrability across jumps."""
        index, term, low, high = expr.args
        rough = term.has(*JUMPS, Binding) and not self.is_discrete
        inside = partial(self.signs_inside, expr, signs_of=signs_of)
        is_whole = partial(structure.is_whole, integers={index} if self.is_discrete else ())
        return not (low.is_infinite or high.is_infinite or rough) and all(
            is_met(node_of(part).domain(part, is_whole), inside) for part in parts(term)
        )

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        return 0 if indices == [1] and not self.empty else None


def _is_above_zero(x: sp.Expr, strictly: bool = False) -> bool:
    """By the declared signs of its symbols alone."""
    if x.is_infinite:
        return x is sp.oo
    return build.plain_signs(x) <= (POSITIVE if strictly else NONNEGATIVE)


@register
class Summation(Operator):
    head = Sum
    adopts = sp.Sum
    spellings = ("sum",)

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        _, term, low, high = expr.args
        found = self.signs_inside(expr, term, signs_of)
        if side(found) is None:
            return ANY
        return found if _has_a_term(low, high, signs_of) else found | {0}

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        if index == 1:
            return 1
        turn = side(self.signs_inside(expr, expr.args[1], signs_of))
        return turn and (turn if index == 3 else -turn)


@register
class IndexedProduct(Operator):
    head = Prod
    adopts = sp.Product
    spellings = ("prod",)
    empty = ONE

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        _, term, low, high = expr.args
        found = self.signs_inside(expr, term, signs_of)
        if found <= POSITIVE and not (low.is_infinite or high.is_infinite):
            return POSITIVE
        return NONNEGATIVE if found <= NONNEGATIVE else ANY

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        inside = partial(self.signs_inside, expr, signs_of=signs_of)
        if not inside(expr.args[1]) <= NONNEGATIVE:
            return None
        turn = 1 if index == 1 else side(inside(expr.args[1] - 1))
        return turn and (-turn if index == 2 else turn)


@register
class Integration(Operator):
    head = Integral
    adopts = sp.Integral
    spellings = ("integral",)
    is_discrete = False

    def index_signs(self, low: sp.Expr, high: sp.Expr) -> Signs:
        return POSITIVE if _is_above_zero(low) and _is_above_zero(high) else ANY

    def is_empty(self, low: sp.Expr, high: sp.Expr) -> bool:
        return bool(low == high)

    def check_ends(self, index: sp.Symbol, term: sp.Expr, low: sp.Expr, high: sp.Expr) -> None:
        """The integrand needs no value at the ends."""

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        _, term, low, high = expr.args
        found = signs_of(term)
        if not self.is_ordered(expr, signs_of) or side(found) is None:
            return ANY
        is_wide = low.is_infinite or high.is_infinite or signs_of(high - low) <= POSITIVE
        return found if is_wide else found | {0}

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        if index == 1:
            return 1 if self.is_ordered(expr, signs_of) else None
        turn = side(signs_of(expr.args[1]))
        return turn and (turn if index == 3 else -turn)


def _has_a_term(low: sp.Expr, high: sp.Expr, signs_of: SignsOf) -> bool:
    if low.is_infinite or high.is_infinite:
        return True
    return signs_of(high - low - int(not (low.is_Integer or high.is_Integer))) <= NONNEGATIVE


@register
class Existence(Node):
    """1 where a sum, a product or an integral has a finite value, and 0 elsewhere.

    No relation between the free symbols can say that, so their `domain` says that this is positive.
    """

    head = Exists
    operation = "function"

    def inputs(self, expr: sp.Expr) -> tuple[sp.Expr, ...]:
        return node_of(expr.args[0]).inputs(expr.args[0])

    def computed(self, expr: sp.Expr) -> sp.Expr:
        simpler = node_of(expr.args[0]).computed(expr.args[0])
        if simpler == expr.args[0]:
            return expr
        return sp.Mul(*(Exists(each, evaluate=False) for each in bindings(simpler)))

    def computable(self, expr: sp.Expr) -> Computable:
        from boundcalc.enclose.sums.operators import ExistenceTest

        record = node_of(expr.args[0])
        assert isinstance(record, Operator)
        return ExistenceTest(record.computable(expr.args[0]))

    def build(self, *args: sp.Expr) -> sp.Expr:
        return Exists(*args, evaluate=False) if isinstance(args[0], Binding) else ONE

    def operands(self, expr: sp.Expr) -> tuple[sp.Expr, ...]:
        return operands(expr.args[0])

    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        return EVERYWHERE

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        record = node_of(expr.args[0])
        assert isinstance(record, Operator)
        return POSITIVE if record.has_value(expr.args[0], signs_of) else NONNEGATIVE
