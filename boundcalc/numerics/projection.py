"""What assumptions say of some symbols once the others are eliminated (Fourier–Motzkin).

n ≤ m and m ≤ 100 allow just the n ≤ 100. The others keep their domains, and may be whole.
"""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import build, substitute
from boundcalc.expr.enclosure import holds
from boundcalc.expr.relation import Relation, declared_signs, linked
from boundcalc.facts import Assumptions
from boundcalc.facts.elimination import eliminated
from boundcalc.facts.solving import plain_limits
from boundcalc.numerics.claim import require_language

_T = TypeVar("_T")

_MOST_RELATIONS = 64
_MOST_TRIALS = 64
_HUGE = sp.Integer(2) ** 64


@dataclass(frozen=True)
class Projection:
    """Every allowed point meets `assume`. The converse holds if no relation is `left` over."""

    assume: tuple[Relation, ...]
    left: tuple[Relation, ...]
    integers: frozenset[sp.Symbol]

    def answer(self, x: sp.Symbol, search: Callable[[tuple[Relation, ...]], _T]) -> _T:
        """What `search` finds under the assumptions on x.

        What is left over only shrinks the set that `assume` allows, and trial values for the other
        symbols shrink it further. An answer that is the same for both sets is the true one.
        """
        found = search(self.assume)
        if not self.left:
            return found
        others = sorted(_symbols(self.left) - {x}, key=str)
        trials = itertools.product(*(self._trials(y, x) for y in others))
        for values in itertools.islice(trials, _MOST_TRIALS):
            with suppress(BoundcalcError, Undecided):
                point = {y.name: value for y, value in zip(others, values, strict=True)}
                tried = [substitute(relation, point) for relation in self.left]
                is_possible = all(r.free_symbols or holds(r) for r in tried)
                if is_possible and search((*self.assume, *_open(tried))) == found:
                    return found
        names = ", ".join(y.name for y in others)
        raise Undecided(f"the assumptions tie {x} to {names}; give a value for {names}")

    def _trials(self, y: sp.Symbol, x: sp.Symbol) -> list[sp.Expr]:
        alone = (r for r in self.left if r.free_symbols == {y})
        ends = [limit.value for r in alone for limit in plain_limits(r, y)]
        inside = [end * factor for end in ends for factor in (1, 2, sp.S.Half)]
        values = [
            *inside,
            sp.S.One,
            _HUGE * x,
            _HUGE,
            1 / _HUGE,
            1 / (_HUGE * x),
            sp.S.Half,
            sp.S(2),
        ]
        if not y.is_positive:
            values += [sp.S.Zero, -_HUGE]
        if not (x.is_positive and y.is_positive):  # Each must lie in the domain of y.
            values = [v for v in values if Assumptions().signs(v) <= declared_signs(y)]
        return list(dict.fromkeys(map(build.ceiling, values) if y in self.integers else values))


def project(
    assume: Iterable[Relation], free: Collection[sp.Symbol], integers: frozenset[sp.Symbol]
) -> Projection:
    """The points of `free` at which the other symbols have values that meet `assume`.

    >>> from boundcalc.expr import symbol
    >>> from boundcalc.syntax import read_relations
    >>> project(read_relations("n <= 2 m <= 7"), [symbol("n")], frozenset([symbol("m")])).assume
    (Relation(left=ceiling(n/2), op='<=', right=3),)
    """
    given = linked(assume, free)
    relations = list(given)
    require_language(*relations)
    while len(relations) <= _MOST_RELATIONS:
        # A whole symbol leaves ceilings behind, so it goes last.
        others = sorted(_symbols(relations) - set(free), key=lambda y: (y in integers, y.name))
        steps = (eliminated(relations, y, y in integers) for y in others)
        rest = next((step for step in steps if step is not None), None)
        if rest is None:
            break
        if any(not r.free_symbols and holds(r) is False for r in rest):
            raise Assumptions(given, integers).contradiction()
        relations = list(linked(rest, free))
    own = tuple(r for r in relations if r.free_symbols <= set(free))
    return Projection(own, tuple(r for r in relations if r not in own), integers)


def _open(relations: Iterable[Relation]) -> Iterator[Relation]:
    return (relation for relation in relations if relation.free_symbols)


def _symbols(relations: Iterable[Relation]) -> set[sp.Symbol]:
    return {each for relation in relations for each in relation.free_symbols}
