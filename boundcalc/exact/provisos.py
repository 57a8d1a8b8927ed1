"""Signs of formulas in the other symbols: proved if they can be, and else taken and reported."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import TypeVar

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.exact.factoring import factored
from boundcalc.expr import Relation, build
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.nodes.binders import bindings
from boundcalc.expr.relation import ANY, ONE, POSITIVE, SIGNS_OF, ZERO, Signs, side
from boundcalc.expr.structure import CORNERS, parts
from boundcalc.facts import Assumptions, Contradiction
from boundcalc.facts.decisions import same_sign

_T = TypeVar("_T")

_MOST_PARTS_FOR_THE_SOLVER = 40
_MOST_SECOND_GUESSES = 3


class Provisos:
    """What is known of the other symbols. All that is said holds wherever `provided` does.

    Which sign is taken decides only how useful the answer is. It is the one that makes a part of
    the `written` formulas positive, or else a typical one; for `contrary` it is the other.
    """

    def __init__(
        self,
        assume: Iterable[Relation] = (),
        written: Iterable[sp.Expr] = (),
        contrary: sp.Expr | None = None,
    ) -> None:
        self.known = Assumptions(tuple(assume))
        self.provided: tuple[Relation, ...] = ()
        self.guessed: tuple[sp.Expr, ...] = ()
        self._following: tuple[Relation, ...] = ()
        self._written = {part for formula in written for part in parts(formula)}
        self._contrary = contrary

    @property
    def region(self) -> Assumptions:
        return self.known.where(*self.provided, *self._following)

    def signs(self, expr: sp.Expr) -> Signs:
        """A set that holds each sign of `expr`, where it has a value."""
        found = self.region.signs(expr) or ANY
        if len(found) == 1:
            return found
        product = POSITIVE
        for factor in self.deciding(expr):
            product = frozenset(a * b for a in product for b in self._of_factor(factor))
        return found & product or found

    def sign(self, expr: sp.Expr, wish: int = 0) -> int:
        """The sign of `expr`. If it is open it is taken: as `wish`, if that is possible."""
        if len(self.signs(expr)) > 1:
            self.define(expr)
        if len(found := self.signs(expr)) == 1:
            return min(found)
        *others, last = sorted(self.deciding(expr), key=self._is_free)
        sign = math.prod(map(self._take, others))
        sign *= self._take(last, wish * sign)
        self.learn(Relation(ZERO, "<", sign * expr) if sign else Relation(ZERO, "==", expr))
        return sign

    def require(self, relation: Relation) -> bool:
        """Take an inequality. False if it cannot hold."""
        slack = relation.right - relation.left
        if (found := self.signs(slack)) <= SIGNS_OF[relation.op]:
            return True
        if slack.func is sp.Min:
            return all(self.require(Relation(ZERO, relation.op, arg)) for arg in slack.args)
        if relation.op == "<=" and 0 in found:
            self.define(slack)
            *others, last = sorted(self.deciding(slack), key=self._is_free)
            sign = math.prod(map(self._take, others))
            self.provided += (_balanced(sign * last, "<="),) if sign else ()
            self.learn(relation)
            return True
        return 1 in found and self.sign(slack, wish=1) == 1

    def define(self, expr: sp.Expr, apart_from: Iterable[sp.Expr] = ()) -> None:
        """Take what gives `expr` a value, except for the parts that are `apart_from` it."""
        left_out = set(apart_from)
        for need in self.known.requirements(expr):
            if need.part in left_out or need.is_met(self.signs):
                continue
            is_pole = need.part.is_Pow and need.part.exp.is_Integer
            ways = (need.sufficient,) if is_pole else need.ways
            if not any(all(map(self.require, way)) for way in ways):
                raise self.region.contradiction()

    def learn(self, relation: Relation) -> None:
        """Keep something that the caller has shown to follow."""
        self._following += (relation,)

    def forget(self) -> None:
        """What was learnt takes for granted that the formulas have values."""
        self._following = ()

    def deciding(self, expr: sp.Expr) -> list[sp.Expr]:
        """Simple formulas whose product has the sign of `expr`, where that has a value."""
        if len(found := self.region.signs(expr)) == 1:
            return [sp.Integer(min(found))]
        if expr.is_Mul:
            return [factor for arg in expr.args for factor in self.deciding(arg)]
        if expr.is_Pow and expr.exp.is_Rational and not expr.exp.is_even:
            return self.deciding(expr.base)
        if expr.is_Pow and self.signs(expr.base) == POSITIVE:
            return [ONE]
        if expr.func is sp.Abs and (turn := side(self.region.signs(expr.args[0]))):
            return self.deciding(turn * expr.args[0])
        if expr.func is sp.log:
            return self.deciding(expr.args[0] - 1)
        simpler = factored(expr) if expr.is_Add else expr
        if simpler.is_Add and len(expr.args) == 2 and _compares_exponents(expr):
            plainer = same_sign(expr, self.region)
            return [expr] if plainer is None else self.deciding(plainer)
        return [expr] if simpler.is_Add or simpler == expr else self.deciding(simpler)

    @contextmanager
    def trial(self) -> Iterator[None]:
        """What is taken or learnt inside is forgotten afterwards."""
        before = dict(vars(self))
        try:
            yield
        finally:
            vars(self).update(before)

    def best_of(self, attempts: Iterable[Callable[[], _T | None]]) -> _T | None:
        """The first result that takes the least in provisos. The other attempts leave nothing."""
        best, kept = None, dict(vars(self))
        for attempt in attempts:
            with self.trial(), suppress(BoundcalcError):  # No value, or too long a number.
                found = attempt()
                is_better = not best or _weight(self.provided) < _weight(kept["provided"])
                if found is not None and is_better:
                    best, kept = [found], dict(vars(self))
            if best and kept["provided"] == self.provided:
                break
        vars(self).update(kept)
        return best[0] if best else None

    def stated(self, integers: frozenset[sp.Symbol] = frozenset()) -> tuple[Relation, ...]:
        """`provided`, without those that follow from the others, or from limits being whole."""
        whole = Assumptions(self.known.assume, integers)

        def is_evident(gap: sp.Expr) -> bool:
            return bool(bindings(gap)) and whole.is_defined(gap) and whole.is_positive(gap)

        kept = [r for r in dict.fromkeys(self.provided) if not is_evident(r.right - r.left)]
        for relation in list(kept):
            # A later one may have a value only because of this one, and would then hide it.
            place = kept.index(relation)
            later = (r for r in kept[place + 1 :] if self.known.is_defined(r.right - r.left))
            rest = Provisos((*self.known.assume, *kept[:place], *later))
            slack = relation.right - relation.left
            if rest.signs(slack) <= SIGNS_OF[relation.op] and rest.known.is_defined(slack):
                kept.remove(relation)
        return tuple(kept)

    def can_hold(self, integers: frozenset[sp.Symbol]) -> bool:
        """Whether some values are known to meet the provisos."""
        region = Assumptions((*self.known.assume, *self.provided), integers)
        try:
            return not self.provided or region.point() is not None
        except (Contradiction, Undecided):
            return False

    def _of_factor(self, factor: sp.Expr) -> Signs:
        found = self.region.signs(factor) or ANY
        if len(found) > 1 and _suits_the_solver(factor):
            return found & self.known.where(*self.provided).exact_signs(factor) or found
        return found

    def _is_free(self, factor: sp.Expr) -> tuple[bool, bool, bool]:
        """A key by which the factor comes last whose sign is least expected."""
        found = self._of_factor(factor)
        return len(found) > 1, found >= {-1, 1}, not {factor, -factor} & self._written

    def _take(self, factor: sp.Expr, wish: int = 0) -> int:
        if len(found := self._of_factor(factor)) == 1:
            return min(found)
        sign = sum(found) or wish or self._guess(factor)
        self.provided += (_balanced(sign * factor, "<"),)
        return sign

    def _guess(self, factor: sp.Expr) -> int:
        self.guessed += (factor,)
        written = [sign for sign in (1, -1) if sign * factor in self._written]
        sign = written[0] if written else _typical_sign(factor)
        return -sign if factor == self._contrary else sign


def under_provisos(
    assume: Iterable[Relation],
    written: Iterable[sp.Expr],
    work: Callable[[Provisos], _T | None],
    integers: frozenset[sp.Symbol] = frozenset(),
) -> _T | None:
    """What `work` finds under provisos that can hold. If it fails, a guess is turned round.

    The provisos must leave room for the `integers` to be whole, but nothing rests on that.
    """
    assume, written = tuple(assume), tuple(written)
    first = Provisos(assume, written)

    def attempts() -> Iterator[Provisos]:
        yield first
        for factor in first.guessed[::-1][:_MOST_SECOND_GUESSES]:
            yield Provisos(assume, written, contrary=factor)

    for facts in attempts():
        with suppress(BoundcalcError):
            if (found := work(facts)) is not None and facts.can_hold(integers):
                return found
    return None


def _suits_the_solver(expr: sp.Expr) -> bool:
    """Whether it is short and has only rational powers and corners, on which z3 is quick."""
    return build.measure(expr)[0] <= _MOST_PARTS_FOR_THE_SOLVER and all(
        part.exp.is_Rational if part.is_Pow else part.func in CORNERS or not part.is_Function
        for part in parts(expr)
        if not part.is_number
    )


def _weight(provided: Iterable[Relation]) -> int:
    return sum(build.measure(r.right - r.left)[0] for r in provided)


def _compares_exponents(total: sp.Expr) -> bool:
    """Whether a sum of two terms compares a power with 1, or two logarithms."""
    bare = [term.as_coeff_Mul()[1] for term in total.args]
    is_power = 1 in bare and any(not term.as_base_exp()[1].is_Integer for term in bare)
    return is_power or all(term.func is sp.log for term in bare)


def _balanced(slack: sp.Expr, op: str) -> Relation:
    """0 < b − a as a < b."""
    slack = slack.primitive()[1]
    if len(slack.free_symbols) == 1 and (linear := build.linear(slack, *slack.free_symbols)):
        slack = slack / abs(linear[0]) if linear[0].is_Rational else slack
    left = -sp.Add(*(t for t in sp.Add.make_args(slack) if t.could_extract_minus_sign()))
    return Relation(left, "<" if op == "<" else "<=", slack + left)


def _typical_sign(expr: sp.Expr) -> int:
    """Its sign where n and the capitals are large, and the other symbols small."""
    is_large = {x.name: x.name == "n" or x.name[0].isupper() for x in expr.free_symbols}
    point = {name: Fraction(100) if large else Fraction(1, 3) for name, large in is_large.items()}
    with suppress(BoundcalcError):
        return enclose(expr, point).sign or 1
    return 1
