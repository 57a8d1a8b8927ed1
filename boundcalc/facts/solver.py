"""Satisfiability by z3. A true fact about exp is added only once a model breaks it."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import sympy as sp
import z3

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation
from boundcalc.expr.enclosure import enclose, holds
from boundcalc.expr.relation import ZERO, symbols_of
from boundcalc.expr.structure import JUMPS, is_whole
from boundcalc.facts import smt
from boundcalc.facts.encoding import Encoding, Term
from boundcalc.facts.exp_bounds import FACTS, tangents
from boundcalc.facts.normal import normal, numerator
from boundcalc.facts.points import Point, contains
from boundcalc.facts.region import Region, conditions

_RESOURCES = 400_000
_HURRY = 6  # An impatient run gets this many times less.
_ROUNDS = 16
_LARGEST_TANGENT = 3000


class SolverResult(NamedTuple):
    """A confirmed `point`, or the `lemmas` by which there is none, or neither."""

    point: Point | None = None
    lemmas: tuple[str, ...] | None = None


def satisfy(
    region: Region, wanted: Relation, patient: bool, spend: Callable[[int], object]
) -> SolverResult:
    """Look for a point of the region at which `wanted` holds, under a limit on z3's work.

    `spend` is told how much that was.
    """
    assume = [_as_sign(relation, region) for relation in conditions(region)]
    resources = _RESOURCES if patient else _RESOURCES // _HURRY

    def job(session: smt.Session) -> SolverResult:
        found = _Refinement(session, region, assume, wanted, resources).run()
        spend(session.spent)
        return found

    return smt.run(job)


def _as_sign(relation: Relation, region: Region) -> Relation:
    slack = numerator(normal(relation.right - relation.left, region), region)
    # Simplified in its own light, an assumption such as log n > 0 would become 1 > 0.
    return relation if slack.is_number else Relation(ZERO, relation.op, slack)


class _Refinement:
    def __init__(
        self,
        session: smt.Session,
        region: Region,
        assume: list[Relation],
        wanted: Relation,
        resources: int,
    ) -> None:
        sides = [side for r in (wanted, *assume) for side in (r.left, r.right)]
        self.session, self.resources = session, resources
        self.region, self.wanted = region, wanted
        self.encoding = encoding = Encoding(session.context, sides, region)
        claims = [encoding.holds(relation) for relation in (wanted, *assume)]
        self.symbols = {x: encoding.term(x) for x in symbols_of(wanted, *region.assume)}
        for side in (wanted.left, wanted.right):
            if side.has(*JUMPS) and is_whole(side, region.integers):
                encoding.whole.append(encoding.term(side))
        encoding.link_logarithms()
        self.constraints = [*encoding.constraints, *claims]
        self.used: dict[object, str] = {}

    def run(self) -> SolverResult:
        for turn in range(_ROUNDS):
            solvable, model = self._check(self.constraints)
            if solvable is False or (turn == 4 and self._is_empty_over_integers()):
                return SolverResult(lemmas=tuple(dict.fromkeys(filter(None, self.used.values()))))
            if not solvable:
                break
            point = self._point(model)
            if contains(self.region, point, self.symbols) and holds(self.wanted, point):
                return SolverResult(point)
            lemmas = [*self._facts(model), *self._cuts(model)] or list(self._tangents(model))
            if not lemmas:
                break
            self.constraints += [z3.Or(clause) for clause in lemmas]
        return SolverResult()

    def _is_empty_over_integers(self) -> bool:
        """Cuts alone never see parity, as in ⌈n/2⌉ + ⌊n/2⌋ = n. The integer solver does."""
        encoding = self.encoding
        if not encoding.whole or encoding.curve:
            return False
        whole = [term == z3.FreshInt(ctx=encoding.context) for term in encoding.whole]
        return self._check([*self.constraints, *whole], integers=True)[0] is False

    def _point(self, model: z3.ModelRef) -> Point:
        values = {x: _value(model, term) for x, term in self.symbols.items()}
        integers = self.region.integers
        return {x.name: Fraction(round(v)) if x in integers else v for x, v in values.items()}

    def _cuts(self, model: z3.ModelRef) -> Iterator[tuple[Term, ...]]:
        for term in self.encoding.whole:
            value = _value(model, term)
            if abs(value - round(value)) > 1e-20:
                below = self.encoding.number(math.floor(value))
                yield term <= below, term >= below + 1

    def _facts(self, model: z3.ModelRef) -> Iterator[tuple[Term, ...]]:
        """The simplest fact that the model breaks, for each pair of points that breaks it."""
        number = self.encoding.number
        curve = [(number(0), number(1)), *self.encoding.curve]
        values = [(_value(model, u), _value(model, v)) for u, v in curve]
        for name, fact in FACTS.items():
            broken = False
            for i, j in combinations(range(len(curve)), 2):
                (u, v), (w, z) = values[j], values[i]
                if (name, i, j) not in self.used and not any(fact(u - w, v, z)):
                    self.used[name, i, j], broken = name, True
                    yield fact(curve[j][0] - curve[i][0], curve[j][1], curve[i][1])
            if broken:
                return

    def _tangents(self, model: z3.ModelRef) -> Iterator[tuple[Term, ...]]:
        """Tangents to exp that cut off the model's points where they lie off the curve."""
        for u, v in self.encoding.curve:
            height = _value(model, v)
            if height <= 0:
                continue
            level = math.log(height.numerator) - math.log(height.denominator)
            miss = float(min(abs(Fraction(level) - _value(model, u)), Fraction(1)))
            if miss < 1e-7 or abs(level) > _LARGEST_TANGENT:
                continue
            steps = 2 ** math.ceil(math.log2(8 / miss))
            c = Fraction(round(level * steps), steps)
            exact = enclose(sp.exp(sp.Rational(c)), {}, 2 * steps.bit_length() + 8)
            self.used["tangents"] = "tangents to exp"
            numbers = (self.encoding.number(Fraction(x)) for x in (c, exact.lower, exact.upper))
            yield from tangents(u, v, *numbers)

    def _check(self, constraints: list[Term], integers: bool = False) -> tuple[bool | None, Term]:
        left = self.resources - self.session.spent
        return self.session.check(constraints, left, integers) if left > 0 else (None, None)


def _value(model: z3.ModelRef, term: Term) -> Fraction:
    """A number near the term's value. It only chooses which true fact to add."""
    value = model.eval(term, model_completion=True)
    value = value.approx(40) if z3.is_algebraic_value(value) else value
    try:
        return Fraction(value.as_fraction())
    except (AttributeError, ValueError):
        raise BoundcalcError("the solver's numbers have grown too long") from None
