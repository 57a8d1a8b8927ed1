"""The hypotheses at one place of the search: what they show at sight, and points that meet them."""

import math
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction

from boundcalc.certifier.draft import Draft, collected_by, names_in
from boundcalc.certifier.samples import FloatPoint
from boundcalc.checker.binders.obligations import canonical, plain, rewritten
from boundcalc.checker.binders.rules import BELOW_ALL
from boundcalc.checker.calculus import range_of, signs_of
from boundcalc.checker.context import Context, Unmet
from boundcalc.checker.polynomials import (
    Monomial,
    Polynomial,
    Ring,
    add,
    as_term,
    constant,
    lone_atom,
)
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import (
    INFINITY,
    Assertion,
    Binder,
    Rejected,
    Term,
    minus,
    plus,
    substituted,
    subterms,
    symbols,
    times,
    unused,
    write,
)
from boundcalc.prover.binders.estimates import estimate

_SIZES = 1.0, 2.0, 3.0, 5.0, 30.0, 1e3, 1e6, 1e12  # Of whole symbols.
_STEPS = 0, 1, 2, 3, 9, 40, 1e3, 1e6  # From an end of a range.
_SHARES = 0.5, 0.1, 0.9, 1e-3, 0.999, 1e-7
_ERROR, _ROUGH_ERROR = 1e-5, 1e-2  # Of the estimate of a binder, with a smooth term or not.
_ROUGH = "Min", "Max", "Abs", "ceiling", "floor"
_PLAIN: tuple[Term, ...] = (0, ("/", 1, 2), 1, 2)
_MOST_NEEDS = 12


def holds_at(fact: Assertion, point: FloatPoint) -> bool:
    """As floats have it, with no allowance for their errors."""
    gap = estimate(fact.difference[0], point)
    return not math.isnan(gap) and (gap > 0) - (gap < 0) in fact.difference[1]


def fails_at(fact: Assertion, point: FloatPoint) -> bool:
    """Whether it fails by more than the errors of floats explain."""
    left, right = estimate(fact.left, point), estimate(fact.right, point)
    if math.isinf(left) or math.isinf(right):
        return fact.op == "==" or (left != right and (left < right) != (fact.op[0] == "<"))
    gap = right - left if fact.op[0] == "<" else left - right
    is_close = abs(gap) <= 1e-12 * (abs(left) + abs(right))
    if math.isnan(gap) or is_close or (1 if gap > 0 else -1) in fact.difference[1]:
        return False
    box = {x: (Fraction(value), Fraction(value)) for x, value in point.items()}

    def boxed(binder: Binder) -> str:
        value = estimate(binder, point)
        is_rough = any(isinstance(x, tuple) and x[0] in _ROUGH for x in subterms(binder.term))
        error = (_ROUGH_ERROR if is_rough else _ERROR) * abs(value) + 1e-200
        if binder.head != "prod":  # Terms of both signs may cancel.
            first, last = (estimate(binder.at(end), point) for end in binder[3:])
            size = abs(first - last) * estimate(minus(binder.high, binder.low), point)
            error += _ERROR * abs(size) if first * last < 0 else 0
        box[write(binder)] = Fraction(value - error), Fraction(value + error)
        return write(binder)

    with suppress(Rejected, ArithmeticError, ValueError):
        found = range_of(rewritten(fact.difference[0], boxed), box, Ring(20_000))
        return not signs_of(found) & fact.difference[1]
    return False


@dataclass(frozen=True)
class SampledScope:
    names: frozenset[str]
    known: Context
    points: tuple[FloatPoint, ...]

    @classmethod
    def of(cls, goal: Proposition, ring: Ring) -> "SampledScope":
        """The points need not meet the assumptions that have binders."""
        scalar = replace(goal, assume=plain(goal, ring).assume)
        draft = Draft.of(scalar, ring)
        points = [p for p in draft.samples.points if all(map(math.isfinite, p.values()))]
        for k, size in enumerate(_SIZES if points else ()):
            point, whole = points[k * 3 % len(points)], sorted(goal.integers)
            moved = [point | {n: size} for n in whole]
            moved += [point | {n: size + point[n] - 1 for n in whole}] if whole[1:] else []
            points += [p for p in moved if all(holds_at(x, p) for x in draft.samples.hypotheses)]
        unique = {tuple(sorted(point.items())): point for point in points}
        return cls(frozenset(goal.domains), draft.known, tuple(unique.values()))

    @property
    def ring(self) -> Ring:
        return self.known.ring

    def fresh(self, name: str) -> str:
        return unused(name, self.names)

    def given(self, *facts: Assertion) -> "SampledScope":
        if not facts:
            return self
        points = tuple(p for p in self.points if all(holds_at(fact, p) for fact in facts))
        return SampledScope(self.names, self._assuming(self.known, *facts), points)

    def inside(self, s: Binder, x: str) -> "SampledScope":
        """With a new symbol that lies between the limits."""
        known, is_whole = copy(self.known), s.head != "integral"
        known.integers |= {x} if is_whole else set()
        op = "<=" if is_whole else "<"
        ends = (Assertion(s.low, op, x), Assertion(x, op, s.high))
        where = [fact for fact in ends if fact.left != BELOW_ALL and fact.right != INFINITY]
        share = 1 + 48 // max(len(self.points), 1)
        points = []
        for i, point in enumerate(self.points):
            values = [*_between(estimate(s.low, point), estimate(s.high, point), is_whole)]
            chosen = {values[(i * share + k) % len(values)] for k in range(share) if values}
            points += [point | {x: value} for value in sorted(chosen)]
        return SampledScope(self.names | {x}, self._assuming(known, *where), tuple(points))

    @staticmethod
    def _assuming(known: Context, *facts: Assertion) -> Context:
        return known.assuming(*(Assertion(masked(a), op, masked(b)) for a, op, b in facts))

    def seems(self, *facts: Assertion) -> bool:
        """Whether none of them is seen to fail at a point."""
        self.ring.spend(len(facts) * len(self.points))
        return not any(fails_at(fact, point) for fact in facts for point in self.points)

    def suits(self, fact: Assertion) -> bool:
        """Whether it seems to hold, and its sides to have values wherever the symbols are small."""
        small = (p for p in self.points if all(0.1 < abs(x) < 10 or not x for x in p.values()))
        return self.seems(fact) and not any(
            math.isnan(estimate(fact.difference[0], p)) for p in small
        )

    def has_values(self, term: Term) -> bool:
        """Whether it has one at most points. Floats overflow at some."""
        return 2 * sum(math.isfinite(x) for x in self.values(term)) >= len(self.points)

    def is_singular(self, term: Term) -> bool:
        """Whether it seems to divide by 0 for one value of a symbol, which samples would miss."""
        need = self.unmet(term)
        if need is None or need.op != "!=":
            return False
        names = symbols(need.left)
        zeros = [
            (x, v)
            for x in names
            for v in _PLAIN
            if not names - {x} and estimate(need.left, {x: estimate(v, {})}) == 0
        ]
        return any(not self.known.assuming(Assertion(x, "==", v)).is_empty for x, v in zeros)

    def unmet(self, term: Term) -> Assertion | None:
        """The first condition for it to have a value that is not seen to hold."""
        try:
            self.known.normal(masked(term))
        except Unmet as unmet:
            return unmet.need
        return None

    def values(self, term: Term) -> list[float]:
        return [estimate(term, point) for point in self.points]

    def shows(self, fact: Assertion) -> bool:
        with suppress(Rejected):
            return self.known.shows(fact)
        return False

    def hoping(self, term: Term) -> Context:
        """What is known where the term has a value for the plainest reasons."""
        known = self.known
        for _ in range(_MOST_NEEDS):
            try:
                known.normal(term)
                return known
            except Unmet as unmet:
                known = known.assuming(unmet.need._replace(op=unmet.need.op.replace(">=", ">")))
                if known.is_empty:
                    break
        raise Rejected("it has no value")

    def normal(self, term: Term) -> Polynomial:
        return self.hoping(term).normal(term)

    def product(self, term: Term) -> Polynomial:
        return self.hoping(term).product(term)

    def simple(self, term: Term) -> Term:
        """In the normal form, with its binders as they are."""
        if term in (INFINITY, BELOW_ALL):
            return term
        found: dict[str, Term] = {}
        with suppress(Rejected):
            return substituted(with_powers(self.normal(masked(term, found))), found)
        return term


def masked(term: Term, found: dict[str, Term] | None = None) -> Term:
    """With a symbol for each binder. `found` gets what these stand for."""

    def name(binder: Binder) -> str:
        key = f"[{write(canonical(binder, Ring()))}]"
        if found is not None:
            found.setdefault(key, binder)
        return key

    return rewritten(term, name)


def by_factors_with(p: Polynomial, x: str) -> dict[Monomial, Polynomial]:
    return collected_by(p, lambda atom: x in names_in(atom))


def with_powers(p: Polynomial) -> Term:
    """The polynomial as a term, with uᵏ for exp(k·log u). That has a value at u = 0 too."""
    terms = []
    for m, c in sorted(p.items(), key=lambda item: (item[1] < 0, not item[0], item[0])):
        exponents: dict[Term, Polynomial] = {}
        rest = dict(m)
        for atom, k in m:
            (inner,) = atom.args[0] if atom.head == "exp" else ((),)
            logs = [a for a, j in inner if a.head == "log" and j == 1]
            if len(logs) == 1 and (base := lone_atom(logs[0].args[0])):
                scale = tuple(power for power in inner if power[0] != logs[0])
                own = add(constant(Fraction(rest.pop(base, 0))), {scale: Fraction(k)})
                exponents[base.term] = add(exponents.get(base.term, {}), own)
                del rest[atom]
        powers = [("**", base, as_term(k)) for base, k in exponents.items()]
        size = as_term({tuple(sorted(rest.items())): abs(c)})
        above, below = size[1:] if isinstance(size, tuple) and size[0] == "/" else (size, 1)
        size = times([above, *powers]) if below == 1 else ("/", times([above, *powers]), below)
        terms.append(size if c > 0 else ("-", size))
    return plus(terms)


def is_free(term: Term, x: str) -> bool:
    return x not in symbols(term)


def _between(low: float, high: float, is_whole: bool) -> Iterator[float]:
    if math.isnan(low) or math.isnan(high):
        return
    steps = _STEPS if is_whole else (*_SHARES, *_STEPS[1:])
    found = [x for step in steps for x in (low + step, high - step)]
    found += [low + (high - low) * share for share in _SHARES]
    found += [side * step for step in steps for side in (1, -1) if -low == high == math.inf]
    for x in filter(math.isfinite, found):
        x = float(round(x)) if is_whole else x
        if low <= x <= high if is_whole else min(low, high) < x < max(low, high):
            yield x
