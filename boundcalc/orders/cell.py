"""Signs of formulas in the constants, under the assumptions that speak of constants alone."""

import itertools
import math
import random
from collections.abc import Collection
from fractions import Fraction
from functools import cached_property, lru_cache

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.expr.enclosure import Undefined, constant_sign, enclose, holds
from boundcalc.expr.structure import require_known
from boundcalc.orders import polynomial
from boundcalc.orders.forms.terms import collected, distributed, split
from boundcalc.orders.setting import Empty, Split, Stuck
from boundcalc.syntax import to_text

Signs = frozenset[int]

ANY, POSITIVE, NONNEGATIVE = frozenset({-1, 0, 1}), frozenset({1}), frozenset({0, 1})

_DRAWS = 300


class Cell:
    """The values of the constants that meet some relations."""

    def __init__(self, relations: tuple[Relation, ...]) -> None:
        self.relations = relations
        self._signs: dict[sp.Expr, Signs] = {}
        self._samples: dict[sp.Expr, Fraction] = {}

    def signs(self, expr: sp.Expr) -> Signs:
        """A set that holds every sign that `expr` takes. Stops if it is not defined throughout."""
        if expr.is_Rational:
            return frozenset({(expr.p > 0) - (expr.p < 0)})
        if expr not in self._signs:
            self._signs[expr] = self._work_out(expr)
        return self._signs[expr]

    def sign(self, expr: sp.Expr) -> int:
        """The sign of `expr`. Raises Split if it has several."""
        signs = self.signs(expr)
        if len(signs) > 1:
            raise self._split_on(expr)
        return min(signs)

    def has_sign(self, expr: sp.Expr, signs: Collection[int]) -> bool:
        """Whether the sign of `expr` is among `signs`. Raises Split if it only sometimes is."""
        found = self.signs(expr)
        if found.isdisjoint(signs) or found.issubset(signs):
            return found.issubset(signs)
        raise self._split_on(expr)

    def is_positive(self, expr: sp.Expr) -> bool:
        return self.signs(expr) == POSITIVE

    def sample(self, expr: sp.Expr) -> Fraction:
        """About the value of `expr` at one point of the cell. It guides searches, never proofs."""
        if expr.is_Rational:
            return Fraction(expr.p, expr.q)
        if expr not in self._samples:
            self._samples[expr] = self._evaluate(expr)
        return self._samples[expr]

    @cached_property
    def point(self) -> dict[str, Fraction]:
        """A point that meets the relations, with no chance equalities if the cell has room."""
        draws = random.Random(0)
        names = sorted({x.name for relation in self.relations for x in relation.free_symbols})
        point = {name: _generic(draws, 1) for name in names}
        for attempt in range(_DRAWS):
            broken = self._broken(point)
            if broken is None:
                return point
            if not broken.free_symbols:
                break
            name = draws.choice(sorted(x.name for x in broken.free_symbols))
            point[name] = _generic(draws, 1 + attempt // 20)
        return self._point_from_solver(draws)

    def _point_from_solver(self, draws: random.Random) -> dict[str, Fraction]:
        if not polynomial.may_hold(self.relations):
            raise Empty
        centre = polynomial.point(self.relations) or {}
        for spread in [*(Fraction(1, 4 ** (k // 4)) for k in range(60)), Fraction(0)]:
            point = {x: v * (1 + spread * (_generic(draws, 1) - 1) / 4) for x, v in centre.items()}
            if centre and self._broken(point) is None:
                return point
        shown = ", ".join(map(to_text, self.relations))
        raise Stuck(f"no values of the constants were found that meet {shown}")

    def _broken(self, point: dict[str, Fraction]) -> Relation | None:
        return next((r for r in self.relations if not holds(r, point)), None)

    def _evaluate(self, expr: sp.Expr) -> Fraction:
        # Sums and products are exact, so that what cancels in symbols cancels in the sample.
        if expr.is_Symbol:
            return self.point.get(expr.name) or _generic(random.Random(expr.name), 1)
        if expr.is_Add:
            return sum(map(self.sample, expr.args), Fraction(0))
        if expr.is_Mul:
            return math.prod(map(self.sample, expr.args), start=Fraction(1))
        if expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) < 64 and self.sample(expr.base):
            return self.sample(expr.base) ** int(expr.exp)
        try:
            found = enclose(expr, {x.name: self.sample(x) for x in expr.free_symbols})
            return Fraction(found.upper if found.upper != math.inf else found.lower)
        except (Undefined, OverflowError):
            raise Stuck(f"{to_text(expr)} is undefined for some values of the constants") from None

    def _work_out(self, expr: sp.Expr) -> Signs:
        require_known(expr)
        if expr.is_number:
            sign = constant_sign(expr)
            if sign is None:
                raise Stuck(f"the sign of {to_text(expr)} could not be told")
            return frozenset({sign})
        if expr.is_Symbol:
            return POSITIVE
        if expr.is_Pow:
            return self._power_signs(expr)
        if expr.func is sp.log:
            self._require(expr, expr.args[0], POSITIVE)
            return self.signs(expr.args[0] - 1)
        combinations = itertools.product(*{self.signs(arg) for arg in expr.args})
        if expr.func is sp.exp:
            return POSITIVE
        if expr.is_Mul:
            product = POSITIVE
            for factor in expr.args:
                product = frozenset(a * b for a in product for b in self.signs(factor))
            return product
        if expr.func in (sp.Min, sp.Max):
            return frozenset(map(min if expr.func is sp.Min else max, combinations))
        if expr.func is sp.Abs:
            return frozenset(map(abs, self.signs(expr.args[0])))
        if expr.func is sp.ceiling and self.is_positive(expr.args[0]):
            return POSITIVE
        if expr.is_Add:
            return self._sum_signs(expr)
        return polynomial.possible_signs(expr, self.relations, ANY)

    def _power_signs(self, expr: sp.Expr) -> Signs:
        base, exponent = expr.args
        if exponent.is_Integer:
            if exponent < 0:
                self._require(expr, base, frozenset({-1, 1}))
            return frozenset(s ** abs(int(exponent)) for s in self.signs(base))
        self._require(expr, base, NONNEGATIVE if self.is_positive(exponent) else POSITIVE)
        return self.signs(base)

    def _require(self, whole: sp.Expr, part: sp.Expr, signs: Signs) -> None:
        if not self.has_sign(part, signs):
            raise Stuck(f"{to_text(whole)} has no real value")

    def _sum_signs(self, expr: sp.Expr) -> Signs:
        parts = [self.signs(term) for term in expr.args]
        for sign in (1, -1):
            if all(-sign not in part for part in parts) and {sign} in parts:
                return frozenset({sign})
        guess = 1 if self.sample(expr) >= 0 else -1
        possible = frozenset(guess * s for s in self._from_relations(guess * expr, 3))
        if len(possible) > 1:
            simpler = self._simpler(expr)
            if simpler is not None:
                possible &= self.signs(simpler)
        if len(possible) > 1:
            possible = polynomial.possible_signs(expr, self.relations, possible)
        return possible

    def _simpler(self, total: sp.Expr) -> sp.Expr | None:
        """A formula with the same sign as a sum: its factors, y(b − 1) for b^y − 1, or no logs."""
        if len(total.args) == 2 and {self.signs(t) for t in total.args} == {POSITIVE, _NEGATIVE}:
            plus, minus = sorted(total.args, key=self.is_positive, reverse=True)
            base, exponent = (plus / -minus).as_base_exp()
            if not exponent.is_Integer and self.is_positive(base):
                return sp.Mul(exponent, base - 1, evaluate=False)
        parts = [term.as_coeff_Mul() for term in total.args]
        if all(rest.func is sp.log and abs(c) == 1 for c, rest in parts):
            return sp.Mul(*(rest.args[0] ** c for c, rest in parts)) - 1
        factored = sp.factor(total)
        pieces = [f for f in sp.Mul.make_args(factored) if not f.is_number]
        return None if len(pieces) == 1 and pieces[0].is_Add else factored

    def _from_relations(self, expr: sp.Expr, depth: int) -> Signs:
        """Signs found by trading negative terms for multiples of what the relations leave over."""
        terms = distributed(expr, _is_number)
        signs = [_plain_sign(term) for term in terms]
        if None in signs:
            return ANY
        if -1 not in signs:
            return POSITIVE if 1 in signs else frozenset({0})
        best, negative = ANY, terms[signs.index(-1)]
        for slack, strict in self._slacks if depth else ():
            for term in slack:
                if _plain_sign(term) == -1:
                    rest = [*terms, *(-part * negative / term for part in slack)]
                    found = self._from_relations(sp.Add(*collected(rest, _is_number)), depth - 1)
                    if found == POSITIVE or (strict and found <= NONNEGATIVE):
                        return POSITIVE
                    best = NONNEGATIVE if found <= NONNEGATIVE else best
        return best

    @cached_property
    def _slacks(self) -> list[tuple[list[sp.Expr], bool]]:
        return [(distributed(r.right - r.left, _is_number), r.op == "<") for r in self.relations]

    def _split_on(self, expr: sp.Expr) -> Split:
        """The split on the innermost part that leaves the sign of `expr` open."""
        inner: list[sp.Expr] = []
        if expr.is_Mul or expr.is_Pow or expr.func in (sp.Abs, sp.ceiling):
            inner = list(expr.args[:1] if expr.is_Pow else expr.args)
        elif expr.func in (sp.log, sp.floor):
            inner = [expr.args[0] - 1]
        elif expr.is_Add and (simpler := self._simpler(expr)) is not None:
            inner = [simpler]
        open_part = next((part for part in inner if len(self.signs(part)) > 1), None)
        return Split(expr) if open_part is None else self._split_on(open_part)


_NEGATIVE = frozenset({-1})


@lru_cache(maxsize=256)
def cell_of(relations: tuple[Relation, ...]) -> Cell:
    """The cell of these relations. Raises Empty if they contradict each other."""
    cell = Cell(relations)
    _ = cell.point
    return cell


def _generic(draws: random.Random, spread: int) -> Fraction:
    """A number between 2^−spread and 2^(spread + 1), over a large prime."""
    scale = Fraction(2) ** draws.randint(-spread, spread)
    return scale * Fraction(draws.randrange(10_008, 20_014), 10_007)


def _is_number(expr: sp.Expr) -> bool:
    return bool(expr.is_number)


def _plain_sign(term: sp.Expr) -> int | None:
    """The sign of a number times powers of symbols."""
    number, rest = split(term, _is_number)
    bases = (f.as_base_exp()[0] for f in sp.Mul.make_args(rest))
    plain = all(b.is_Symbol or (b.is_number and constant_sign(b) == 1) for b in bases)
    return constant_sign(number) if plain else None
