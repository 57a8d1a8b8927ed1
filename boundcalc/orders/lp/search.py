"""The search for a certificate: linear programming with lazy constraints and case splits.

A fact joins the program only once a solution violates it, and a disjunction then branches. A
branch whose contradiction does not use its own option closes its siblings too (backjumping).
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy as sp

from boundcalc.orders.cell import Cell
from boundcalc.orders.forms.certificate import EPSILON, Branch, Combination, Fact, Inequality, Proof
from boundcalc.orders.forms.monomials import Atom, tidy
from boundcalc.orders.lp import elimination, simplex
from boundcalc.orders.setting import Stuck

# The ε of "log n ≲ n^ε". Any positive value is sound; a small one loses the least.
SMALL = Fraction(1, 10**18)

_FACTS_ADDED_AT_ONCE = 6
_MOST_PROGRAMS = 4000
_MOST_ROWS_COMBINED = 60


class Model(NamedTuple):
    """A feasible system of inequalities that contains one option of every fact."""

    rows: tuple[elimination.Row, ...]


class _Cases(NamedTuple):
    fact: Fact
    cases: tuple["_Cases | elimination.Row", ...]


class _Closed(NamedTuple):
    """Branches that all end in a contradictory row, and the inequalities and facts they use."""

    tree: _Cases | elimination.Row
    inequalities: frozenset[Inequality]
    facts: frozenset[Fact]


_Options = list[list[elimination.Row]]


class CertificateSearch:
    """Decides whether facts are satisfiable, with symbolic exponents at the sample of the cell."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.unknowns: dict[Atom, int] = {}
        self._atoms: list[Atom] = []
        self._rows: dict[Inequality, elimination.Row] = {}
        self._options: dict[Fact, _Options] = {}
        self._solved: dict[tuple[Inequality, ...], dict[int, int] | elimination.Row] = {}
        self._programs = 0

    def refute(self, facts: Sequence[Fact]) -> tuple[Proof, frozenset[Fact]] | None:
        """A proof that the facts contradict each other, and those that it uses."""
        found = self._run(facts)
        return None if isinstance(found, Model) else (self._written(found.tree), found.facts)

    def satisfy(self, facts: Sequence[Fact]) -> Model | None:
        found = self._run(facts)
        return found if isinstance(found, Model) else None

    def unknown(self, atom: Atom) -> int:
        if atom not in self.unknowns:
            self.unknowns[atom] = len(self._atoms)
            self._atoms.append(atom)
        return self.unknowns[atom]

    def _run(self, facts: Sequence[Fact]) -> _Closed | Model:
        self._programs = 0
        pending = [(fact, self._options_of(fact)) for fact in facts]
        return self._extend([], pending, {})

    def _extend(
        self,
        rows: list[elimination.Row],
        pending: list[tuple[Fact, _Options]],
        sources: dict[Inequality, Fact],
    ) -> _Closed | Model:
        while True:
            self._programs += 1
            if self._programs > _MOST_PROGRAMS:
                raise Stuck("the minima and logarithms leave too many cases to go through")
            key = tuple(row.origin for row in rows)
            if (solved := self._solved.get(key)) is None:
                solved = self._solved[key] = _solve(rows)
            if isinstance(solved, elimination.Row):
                used = frozenset(elimination.origins(solved))
                return _Closed(solved, used, frozenset(sources[i] for i in used if i in sources))
            broken = [entry for entry in pending if _first_met(entry[1], solved) is None]
            if not broken:
                met = (_first_met(options, solved) or () for _, options in pending)
                return Model(
                    tuple({row.origin: row for part in (rows, *met) for row in part}.values())
                )
            certain = [entry for entry in broken if len(entry[1]) == 1][:_FACTS_ADDED_AT_ONCE]
            taken = certain or [min(broken, key=lambda entry: len(entry[1]))]
            gone = set(map(id, taken))
            pending = [entry for entry in pending if id(entry) not in gone]
            if not certain:
                return self._branch(rows, pending, sources, taken[0])
            rows = rows + [row for _, options in certain for row in options[0]]
            sources = {i: fact for fact, _ in certain for i in fact.options[0]} | sources

    def _branch(
        self,
        rows: list[elimination.Row],
        pending: list[tuple[Fact, _Options]],
        sources: dict[Inequality, Fact],
        entry: tuple[Fact, _Options],
    ) -> _Closed | Model:
        fact, options = entry
        given = {row.origin for row in rows}
        cases, inequalities, facts = [], set[Inequality](), {fact}
        for option, further in zip(fact.options, options, strict=True):
            found = self._extend(rows + further, pending, sources)
            if isinstance(found, Model) or found.inequalities <= given:
                return found  # A proof that ignores the option serves for every option.
            cases.append(found.tree)
            inequalities |= found.inequalities - (set(option) - given)
            facts |= found.facts
        return _Closed(_Cases(fact, tuple(cases)), frozenset(inequalities), frozenset(facts))

    def _written(self, tree: _Cases | elimination.Row) -> Proof:
        """The proof with exact weights. Only branches that the search has kept pay for them."""
        if isinstance(tree, _Cases):
            return Branch(tree.fact, tuple(map(self._written, tree.cases)))
        used: list[Inequality] = elimination.origins(tree)
        exponents = (e for i in used for m in (i.mono, i.small) for e in m.powers.values())
        epsilon = sp.Rational(SMALL) if all(e.is_Rational for e in exponents) else EPSILON

        def exact(inequality: Inequality, unknown: int) -> sp.Expr:
            atom = self._atoms[unknown]
            plain = inequality.mono[atom]
            return plain + epsilon * inequality.small[atom] if inequality.small else plain

        weights = elimination.weights(tree, exact)
        # Scaled by a weight that must not vanish, the others need no more than their signs.
        scale = weights[max((i for i in used if i.strict), key=lambda i: len(i.mono))]
        scaled = tuple((i, tidy(weight / scale)) for i, weight in weights.items())
        return Combination(scaled, epsilon)

    def _options_of(self, fact: Fact) -> _Options:
        if (options := self._options.get(fact)) is None:
            options = self._options[fact] = [list(map(self._row, o)) for o in fact.options]
        return options

    def _row(self, inequality: Inequality) -> elimination.Row:
        if inequality not in self._rows:
            sample = self.cell.sample
            coefficients = {self.unknown(a): sample(e) for a, e in inequality.mono.powers.items()}
            for atom, exponent in inequality.small.powers.items():
                x = self.unknown(atom)
                coefficients[x] = coefficients.get(x, 0) + SMALL * sample(exponent)
            self._rows[inequality] = elimination.row_of(coefficients, inequality.strict, inequality)
        return self._rows[inequality]


def _solve(rows: list[elimination.Row]) -> dict[int, int] | elimination.Row:
    """A solution in integers, or the row 0 > 0 that the rows imply."""
    try:
        solved = elimination.eliminate(rows, most=_MOST_ROWS_COMBINED)
    except elimination.TooManyRows:
        found = simplex.solve(rows)
        if isinstance(found, dict):
            return _whole(found)
        solved = elimination.eliminate(found)
    return solved.contradiction or _whole(solved.solution(elimination.nearest_zero, {}))


def _whole(values: dict[int, Fraction]) -> dict[int, int]:
    """The same solution in integers: the rows have no constant terms, so it can be scaled."""
    scale = math.lcm(*(v.denominator for v in values.values()))
    return {x: v.numerator * (scale // v.denominator) for x, v in values.items() if v}


def _first_met(options: _Options, values: dict[int, int]) -> list[elimination.Row] | None:
    for option in options:
        for row in option:
            if not row.holds_at(values):
                break
        else:
            return option
    return None
