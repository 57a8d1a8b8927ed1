"""The first entries of the sequence, each bounded from the one before."""

from dataclasses import replace

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, fresh_symbol, symbol
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.relation import NONNEGATIVE, ZERO, symbols_of
from boundcalc.facts import Assumptions
from boundcalc.recursions.model import Recursion

_LARGEST = 150  # Parts of the bound on one entry.
_MOST_UNKNOWNS = 3
_DENOMINATOR = 10**18


class Prefix:
    """Entry number k is at most `value(k)`, for some values of the unknowns that meet `given(k)`.

    Where the step is affine or rises with a[t], the bound is put in. Otherwise the entry before is
    an unknown between 0 and its bound.
    """

    def __init__(self, recursion: Recursion, region: Assumptions, *beside: sp.Expr) -> None:
        self._recursion, self._region = recursion, region
        formulas = (recursion.step, recursion.start, recursion.first, *beside, *region.assume)
        self._taken = [recursion.index, recursion.entry, *symbols_of(*formulas), *region.integers]
        self._entries: list[tuple[sp.Expr, tuple[Relation, ...]]] = [(recursion.start, ())]

    def reaches(self, k: int) -> bool:
        while len(self._entries) <= k:
            try:
                value, given = self._following(len(self._entries) - 1)
            except BoundcalcError:
                return False
            if build.measure(value)[0] > _LARGEST or len(given) > _MOST_UNKNOWNS:
                return False
            self._entries.append((value, given))
        return True

    def value(self, k: int) -> sp.Expr:
        return self._entries[k][0]

    def given(self, k: int) -> tuple[Relation, ...]:
        return self._entries[k][1]

    def _unknown(self) -> sp.Symbol:
        self._taken.append(symbol(fresh_symbol("y", self._taken).name, NONNEGATIVE))
        return self._taken[-1]

    def _following(self, k: int) -> tuple[sp.Expr, tuple[Relation, ...]]:
        recursion, region, (value, given) = self._recursion, self._region, self._entries[k]
        index = recursion.first + k
        here = replace(recursion, step=recursion.at(recursion.step, index))
        is_known = recursion.starts_exactly and (recursion.is_exact or k == 0)
        if is_known or (value == 0 and not given):
            return here.after(value), given
        if here.affine is not None:
            factor, term = here.affine
            signs = region.exact_signs(factor)
            factor = factor if -1 not in signs else build.maximum(ZERO, factor) * int(1 in signs)
            return self._rounded(factor * value + term), given
        if region.monotonicity(here.step, here.entry) == 1 and region.is_defined(here.step):
            return self._rounded(here.after(value)), given
        x = self._unknown()
        return here.after(x), (*given, Relation(x, "<=", value))

    def _rounded(self, value: sp.Expr) -> sp.Expr:
        """With each long numerical coefficient of a positive term rounded up."""
        groups: dict[sp.Expr, sp.Expr] = {}
        for term in sp.Add.make_args(sp.expand_mul(value, deep=False)):
            number, rest = term.as_independent(*term.free_symbols, as_Add=False)
            number, rest = (term, sp.S.One) if term.is_number else (number, rest)
            groups[rest] = groups.get(rest, ZERO) + number
        for rest, number in groups.items():
            is_long = (
                number.q > _DENOMINATOR if number.is_Rational else build.measure(number)[0] > 8
            )
            if is_long and build.sign(rest) == 1 and 0 < (most := enclose(number).upper) < 1e300:
                unit = sp.Integer(2) ** (int(most * 2**1100).bit_length() - 1100 - 50)
                groups[rest] = sp.ceiling(sp.Rational(most) / unit) * unit
        return sp.Add(*(number * rest for rest, number in groups.items()))
