"""The normal form of an order: a maximum of minima of products of powers of atoms."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias, TypeVar

import sympy as sp

from boundcalc import limits
from boundcalc.orders.setting import Stuck

# A Log, an Exp, or a sympy expression that stands for itself: a variable, or a part such as 1 − γ
# that no rule can open.
Atom: TypeAlias = Any
_T = TypeVar("_T")

_MOST_TERMS_UNDIVIDED = 12
_PARTS = 4


def tidy(exponent: sp.Expr) -> sp.Expr:
    """An exponent in lowest terms, so that equal monomials compare equal."""
    return exponent if exponent.is_Atom else _cancelled(exponent)


@lru_cache(maxsize=1 << 14)
def _cancelled(expr: sp.Expr) -> sp.Expr:
    """What `sp.cancel` returns. Sparse polynomials get there sooner for a rational function."""
    if symbols := frozenset(expr.free_symbols):
        with suppress(_NotRational):
            above, below = _fraction(expr, _ring(symbols))
            above, below = above.cancel(below)
            return above.as_expr() / below.as_expr()
    return sp.cancel(expr)


class _NotRational(Exception):
    """The formula is no quotient of polynomials in its symbols."""


@lru_cache(maxsize=256)
def _ring(symbols: frozenset[sp.Symbol]) -> Any:
    """Integer polynomials, with the symbols in the order that fixes the signs in `sp.cancel`."""
    return sp.sring(list(symbols))[0]


def _fraction(expr: sp.Expr, ring: Any) -> tuple[Any, Any]:
    """A numerator and a nonzero denominator, which may have a common factor."""
    if expr.is_Rational:
        return ring.ground_new(expr.p), ring.ground_new(expr.q)
    if expr.is_Symbol:
        return ring.gens[ring.symbols.index(expr)], ring.one
    if expr.is_Pow and expr.exp.is_Integer:
        above, below = _fraction(expr.base, ring)[:: 1 if expr.exp.p > 0 else -1]
        if above and below:
            return above ** abs(expr.exp.p), below ** abs(expr.exp.p)
    if not (expr.is_Add or expr.is_Mul):
        raise _NotRational
    (above, below), *others = (_fraction(arg, ring) for arg in expr.args)
    for p, q in others:
        if expr.is_Mul:
            above, below = above * p, below * q
        elif q == below:
            above = above + p
        else:
            above, below = above * q + p * below, below * q
    return above, below


class Mono:
    """A product of powers of atoms. The exponents are formulas in the constants."""

    __slots__ = ("_hash", "powers")

    def __init__(self, powers: Mapping[Atom, sp.Expr]) -> None:
        self.powers = {atom: e for atom, e in powers.items() if e is not sp.S.Zero}
        self._hash = hash(frozenset(self.powers.items()))

    @classmethod
    def of(cls, atom: Atom) -> "Mono":
        return cls({atom: sp.S.One})

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mono) and self._hash == other._hash and self.powers == other.powers

    def __repr__(self) -> str:
        return f"Mono({self.powers})"

    def __iter__(self) -> Iterator[Atom]:
        return iter(self.powers)

    def __len__(self) -> int:
        return len(self.powers)

    def __getitem__(self, atom: Atom) -> sp.Expr:
        return self.powers.get(atom, sp.S.Zero)

    def __mul__(self, other: "Mono") -> "Mono":
        powers = dict(self.powers)
        for atom, e in other.powers.items():
            powers[atom] = tidy(powers[atom] + e) if atom in powers else e
        return Mono(powers)

    def __truediv__(self, other: "Mono") -> "Mono":
        powers = dict(self.powers)
        for atom, e in other.powers.items():
            powers[atom] = tidy(powers[atom] - e if atom in powers else -e)
        return Mono(powers)

    def __pow__(self, exponent: sp.Expr) -> "Mono":
        return Mono({atom: tidy(e * exponent) for atom, e in self.powers.items()})

    def without(self, *atoms: Atom) -> "Mono":
        return Mono({atom: e for atom, e in self.powers.items() if atom not in atoms})

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return {x for atom in self.powers for x in atom.free_symbols}


@dataclass(frozen=True)
class Log:
    """log(e + mono). It is at least 1, and its order depends on the order of `mono` alone."""

    mono: Mono

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return self.mono.free_symbols


@dataclass(frozen=True)
class Exp:
    """exp(argument), exactly. A constant factor of the argument is the atom's exponent."""

    argument: sp.Expr

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return set(self.argument.free_symbols)


Term: TypeAlias = tuple[Mono, ...]  # their minimum
Form: TypeAlias = tuple[Term, ...]  # their maximum, which has the order of their sum

_PLAIN = frozenset({sp.S.One, sp.S.NegativeOne})

UNIT = Mono({})
ZERO: Form = ()
ONE: Form = ((UNIT,),)


class Signed(NamedTuple):
    """A formula's sign, and the order of its absolute value. Only ZERO has the sign 0."""

    sign: int
    form: Form


def length(mono: Mono) -> int:
    """About how long the monomial is to write."""
    return sum(_length(atom) + (e not in _PLAIN) for atom, e in mono.powers.items())


def _length(atom: Atom) -> int:
    if isinstance(atom, Log):
        return length(atom.mono) + 2
    return 2 if isinstance(atom, sp.Symbol) else 6


def single(mono: Mono) -> Form:
    return ((mono,),)


def only(form: Form) -> Mono | None:
    """The monomial of a form that has exactly one, or else None."""
    return form[0][0] if len(form) == 1 and len(form[0]) == 1 else None


def monos(*forms: Form) -> list[Mono]:
    return [mono for form in forms for term in form for mono in term]


def atoms(*forms: Form) -> list[Atom]:
    return list(dict.fromkeys(atom for mono in monos(*forms) for atom in mono))


def greatest(*forms: Form) -> Form:
    return _distinct(term for form in forms for term in form)


def least(*forms: Form) -> Form:
    _check_size(math.prod(map(len, forms)))
    return _distinct(sum(choice, ()) for choice in itertools.product(*forms))


def times(left: Form, right: Form) -> Form:
    _check_size(len(monos(left)) * len(monos(right)))
    return _distinct(tuple(a * b for a in s for b in t) for s in left for t in right)


def raised(form: Form, exponent: sp.Expr | int) -> Form:
    """`form` to a power that is positive, unless `form` is one monomial."""
    return _distinct(tuple(mono**exponent for mono in term) for term in form)


def inverse(form: Form) -> Form:
    """1/form, for a form that is not zero: maxima and minima change places."""
    return least(*(tuple((mono**-1,) for mono in term) for term in form))


def sieved(terms: list[_T], undominated: Callable[[list[_T]], list[_T]]) -> list[_T]:
    """The terms that survive in interleaved parts of a long sum, in their order.

    This is divide and conquer: what a part dominates, the whole does. Of n terms, if at most h
    survive in any part, about n·h pairs are compared instead of n². A short sum is left as it is.
    """
    if len(terms) <= _MOST_TERMS_UNDIVIDED:
        return terms
    parts = (sieved(terms[start::_PARTS], undominated) for start in range(_PARTS))
    kept = {id(term) for part in parts for term in undominated(part)}
    return [term for term in terms if id(term) in kept]


def _distinct(terms: Iterable[Term]) -> Form:
    return tuple({frozenset(term): tuple(dict.fromkeys(term)) for term in terms}.values())


def _check_size(count: int) -> None:
    if count > limits.MAX_EXPANDED_TERMS:
        raise TooManyTerms


class TooManyTerms(Stuck):
    def __init__(self) -> None:
        super().__init__(
            f"multiplied out, the formula has more than {limits.MAX_EXPANDED_TERMS:,} terms, "
            "which is the limit"
        )
