"""A goal as a sum of products of facts, squares and monomials, found by linear programming.

The products come from the goal: a term that may be negative is a debt, and each fact is tried with
the monomial that makes one of its terms cancel a debt. That leaves new debts for the next round.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, combinations_with_replacement

from boundcalc.certifier.draft import (
    Inference,
    Target,
    atoms_of,
    collected_by,
    is_constant,
    unit,
)
from boundcalc.certifier.lemmas import Citation
from boundcalc.certifier.simplex import weights
from boundcalc.checker.calculus import range_of
from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import Monomial, Polynomial, Ring, add, as_term, merged, scaled
from boundcalc.checker.terms import (
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    Assertion,
    Rejected,
    Term,
    number,
    symbols,
    times,
    write,
)
from boundcalc.enclose.interval import Interval

_MOST_PRODUCTS = (150, 500, 1500)  # By the number of rounds.
_STRICT = "strict"  # The row that gives weight to a positive product.


@dataclass(frozen=True)
class Summand:
    """A polynomial that is not negative: the product of `factors` and the monomial `scale`."""

    value: Polynomial
    factors: tuple[Term, ...] = ()
    is_strict: bool = False
    scale: Polynomial = field(default_factory=lambda: unit(()))
    rests_on: tuple[Citation, ...] = ()

    @classmethod
    def of(cls, fact: Assertion, known: Context, *rests_on: Citation) -> list["Summand"]:
        term, signs = fact.difference
        ways = [term, ("-", term)] if fact.op == "==" else [] if fact.op == "!=" else [term]
        return [cls(known.normal(t), (t,), signs == POSITIVE, unit(()), rests_on) for t in ways]

    def term(self, weight: Fraction) -> Term:
        return times([as_term(scaled(self.scale, weight)), *self.factors])


def by_multipliers(target: Target, facts: Sequence[Summand], rounds: int) -> Inference:
    """Raises Rejected if this many rounds give no such sum."""
    draft = target.draft
    pool = _Products(target.slack, draft.known, rounds)
    pool.grow([*facts, *_second_degree(facts, pool, rounds)])
    products = pool.useful()
    columns: list[Mapping[object, Fraction]] = [dict(p.value.items()) for p in products]
    found = weights(columns, target.slack, draft.ring) if target.slack else None
    is_weak = not any(products[j].is_strict for j in found or ())
    if target.strict and is_weak and (found or not target.slack):
        # Any multiple of the goal will do, even 0, if the positive products have weight.
        marked = [{**p.value, _STRICT: 1} if p.is_strict else p.value for p in products]
        found = weights([*marked, scaled(target.slack, -1)], {_STRICT: 1}, draft.ring)
        factor = found.pop(len(products), 0) if found else 0
        found = found and {j: y / (factor or 1) for j, y in found.items()}
        if found and not factor:
            return _step(target, products, found, factor=0)
    if not found:
        raise Rejected("no multipliers were found")
    return _step(target, products, found)


def _step(
    target: Target, products: Sequence[Summand], found: Mapping[int, Fraction], factor: int = 1
) -> Inference:
    draft = target.draft
    for citation in (each for j in found for each in products[j].rests_on):
        draft = citation.cited(draft)
    terms = [write(products[j].term(y)) for j, y in found.items() if products[j].factors]
    return draft.closed(target.claim, "sum", terms=terms, **({} if factor else {"factor": "0"}))


def _second_degree(facts: Sequence[Summand], pool: "_Products", rounds: int) -> Iterator[Summand]:
    """Products of two facts, and the squares of differences of atoms."""
    if rounds < 2:
        return
    ring = pool.known.ring
    short = [fact for fact in facts if 1 < len(fact.value) <= 4][: 4 * rounds]
    for a, b in combinations_with_replacement(short, 2):
        value, strict = ring.multiply(a.value, b.value), a.is_strict and b.is_strict
        yield Summand(value, (*a.factors, *b.factors), strict, unit(()), a.rests_on + b.rests_on)
    least: dict[Monomial, None] = {(): None}
    for atom in (atom for atom in atoms_of(pool.goal) if not is_constant(atom)):
        degree = math.lcm(*(k.denominator for m in pool.goal for a, k in m if a == atom))
        least[((atom, Fraction(1, degree) if degree > 1 else 1),)] = None
    for u, v in combinations(list(least)[:6], 2):
        yield pool.square(add(unit(v), unit(u), -1))


class _Products:
    def __init__(self, goal: Polynomial, known: Context, rounds: int) -> None:
        self.goal, self.known, self.rounds = goal, known, rounds
        self.found: list[Summand] = []
        self._sides: dict[Monomial, int] = {}
        self._rounded: set[Monomial] = set()

    def side(self, m: Monomial) -> int:
        """1 or -1 if the monomial keeps that sign, else 0."""
        if m not in self._sides:
            signs = self.known.termwise_signs(unit(m))
            self._sides[m] = 1 if signs <= NONNEGATIVE else -1 if signs <= NONPOSITIVE else 0
        return self._sides[m]

    def debts(self, p: Polynomial, turn: int) -> list[tuple[Monomial, int]]:
        """The terms of turn·p that may be negative, each with the sign of its coefficient."""
        signed = ((m, turn if c.numerator > 0 else -turn) for m, c in p.items())
        return [(m, sign) for m, sign in signed if sign != self.side(m)]

    def grow(self, facts: Sequence[Summand]) -> None:
        self.found += [*self._constants(), *self._squares()]
        facts = [fact for fact in facts if fact.value.keys() - {()}]
        self.found += facts
        made: set[tuple[int, Monomial, int]] = {(i, (), 1) for i in range(len(facts))}
        debts, seen = self.debts(self.goal, 1), set[tuple[Monomial, int]]()
        debts += [debt for each in self.found[: -len(facts) or None] for debt in self.owed(each)]
        for _ in range(self.rounds):
            start, seen = len(self.found), seen | set(debts)
            for m, sign in debts:
                self.found += self._bounds_on_constant(m)
                self.known.ring.spend(sum(len(fact.value) for fact in facts))
                for i, fact in enumerate(facts):
                    for n, c in fact.value.items():
                        scale, turn = merged(m, n, -1), sign if c.numerator > 0 else -sign
                        if (i, scale, turn) not in made and self._may_scale(scale, turn, fact):
                            made.add((i, scale, turn))
                            self.found.append(self._scaled(fact, unit(scale, turn)))
                if len(self.found) > _MOST_PRODUCTS[self.rounds - 1]:
                    break
            new = [*self.found[start:], *facts]
            debts = [
                d for d in dict.fromkeys(d for p in new for d in self.owed(p)) if d not in seen
            ]
            debts.sort(key=lambda debt: (debt[0] not in self.goal, len(debt[0])))
            if len(self.found) > _MOST_PRODUCTS[self.rounds - 1]:
                break
        for m in dict.fromkeys(m for p in (self.goal, *(f.value for f in self.found)) for m in p):
            self.found += self._bounds_on_constant(m)

    def owed(self, product: Summand) -> list[tuple[Monomial, int]]:
        return self.debts(product.value, -1)

    def _may_scale(self, m: Monomial, turn: int, fact: Summand) -> bool:
        """Whether turn·m has a value, and keeps the sign of the fact."""
        for atom, k in m:
            if k < 0 and (atom.head == "sum" or 0 in self.known.atom_signs(atom)):
                return False
        is_equation = not fact.is_strict and self.known.facts.get(fact.factors[0]) == ZERO
        return self.side(m) == turn or is_equation

    def _scaled(self, fact: Summand, scale: Polynomial) -> Summand:
        is_strict = fact.is_strict and self.known.termwise_signs(scale) == POSITIVE
        value = self.known.ring.multiply(fact.value, scale)
        return Summand(value, fact.factors, is_strict, scale, fact.rests_on)

    def square(self, p: Polynomial) -> Summand:
        return Summand(self.known.ring.multiply(p, p), (("**", as_term(p), 2),))

    def _squares(self) -> Iterator[Summand]:
        """AM–GM: a debt that is the geometric mean of two other terms of the goal."""
        goal, debts = self.goal, self.debts(self.goal, 1)
        credits = [m for m in goal if self.side(m) == 1 and goal[m] > 0]
        self.known.ring.spend(len(debts) * len(credits))
        for t, a in ((t, a) for t, _ in debts for a in credits):
            b = merged(merged(t, t), a, -1)
            if b not in credits or b <= a:
                continue
            u = tuple((atom, k) for atom, k in merged(a, t, -1) if k > 0)
            v = tuple((atom, -k) for atom, k in merged(a, t, -1) if k < 0)
            scale, turn = merged(a, u, -2), 1 if goal[t] > 0 else -1
            ratios = [goal[t] / (2 * goal[a]), 2 * goal[b] / goal[t], Fraction(turn)]
            root = Fraction(math.sqrt(min(goal[b] / goal[a], Fraction(10**30))))
            for ratio in dict.fromkeys([*ratios, turn * root.limit_denominator(100)]):
                base = add(unit(u, ratio.denominator), unit(v), ratio.numerator)
                if self.side(scale) == 1:
                    yield self._scaled(self.square(base), unit(scale))

    def _constants(self) -> Iterator[Summand]:
        """The terms that differ only in irrational constants, if their sum has a sign."""
        for m, p in collected_by(self.goal, lambda atom: not is_constant(atom)).items():
            if len(p) > 1 and (turn := self.side(m)):
                term = as_term(scaled(p, turn))
                if self.known.signs(term) == POSITIVE:
                    yield self._scaled(Summand(scaled(p, turn), (term,), True), unit(m, turn))

    def _bounds_on_constant(self, m: Monomial) -> Iterator[Summand]:
        """c·m lies between two rational multiples of m."""
        fixed = tuple(power for power in m if is_constant(power[0]))
        rest = merged(m, fixed, -1)
        if not fixed or m in self._rounded or not (turn := self.side(rest)):
            return
        self._rounded.add(m)
        for fact in rational_bounds(as_term(unit(fixed)), self.known, 5 * self.rounds - 2):
            yield self._scaled(Summand.of(fact, self.known)[0], unit(rest, turn))

    def useful(self) -> list[Summand]:
        """Without the products that leave a debt that nothing pays, and with the monomials."""
        kept = [(p, self.owed(p), self.debts(p.value, 1)) for p in self.found]
        held = self.debts(self.goal, -1)
        while True:
            self.known.ring.spend(len(kept) // 4)
            paid = set(held)
            paid.update(each for _, _, pays in kept for each in pays)
            left = [each for each in kept if paid.issuperset(each[1])]
            if len(left) == len(kept):
                break
            kept = left
        products = [p for p, _, _ in kept]
        monomials = dict.fromkeys(m for p in (self.goal, *(f.value for f in products)) for m in p)
        for m in (m for m in monomials if self.side(m)):
            value = unit(m, self.side(m))
            products.append(Summand(value, (), self.known.termwise_signs(value) == POSITIVE))
        return products


@lru_cache(maxsize=1024)
def _constant_range(term: Term) -> Interval:
    return range_of(term, {}, Ring())


def rational_bounds(term: Term, known: Context, digits: int) -> Iterator[Assertion]:
    """Short numbers, other than 0, between which interval arithmetic puts the term."""
    found = range_of(term, known.box, known.ring) if symbols(term) else _constant_range(term)
    for end, turn in ((found.lower, -1), (found.upper, 1)):
        if isinstance(end, Fraction) and 1e-300 < abs(end) < 1e300:
            step = Fraction(10) ** (math.floor(math.log10(abs(end))) + 1 - digits)
            short = end if end.denominator < 100 else turn * math.ceil(turn * end / step) * step
            bound = Assertion(term, "<=" if turn == 1 else ">=", number(short))
            yield bound if short == end else bound._replace(op=bound.op[0])
