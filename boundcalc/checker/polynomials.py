"""Sums of products of powers of atoms, with exact rational coefficients and exponents.

An atom is a term that algebra does not look into. A polynomial here has a value at each point
under consideration, so an atom with a negative exponent is not 0, and one with a fractional
exponent is not negative. That is all that aᵖ·aᑫ = aᵖ⁺ᑫ needs.

>>> ring, x = Ring(), single(Atom.of("x"))
>>> square = ring.multiply(add(x, ONE), add(x, ONE))
>>> write(as_term(square)), write(as_term(ring.factored(add(square, ONE, -1))))
('2*x + x**2 + 1', '(x + 2)*x')
"""

import math
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from boundcalc.checker.terms import Term, TooLarge, length, number, plus, times, write

Exponent: TypeAlias = int | Fraction
Monomial: TypeAlias = tuple[tuple["Atom", Exponent], ...]  # In order, with no exponent 0.
Polynomial: TypeAlias = dict[Monomial, Fraction]  # With no coefficient 0. Never changed.

ONE: Polynomial = {(): Fraction(1)}
MOST_WORK = 1_000_000  # A unit takes a few microseconds.
_MOST_BITS = 13_000
_MOST_EXPONENT_BITS = 1_000
_HIGHEST_EXPANDED = 12
_MOST_DIVISIONS = 8
_LARGEST_DIVISOR = 1000


class Atom(str):
    """Atoms are equal if their terms are spelt alike. `args` are the normal forms inside it.

    `head` is the function that it applies, or "symbol", "pi", or "whole" for a number under a
    root or a logarithm, or "sum" for a polynomial that stands as one factor.
    """

    term: Term
    head: str
    args: tuple[Polynomial, ...]

    @classmethod
    def of(cls, term: Term, head: str = "symbol", *args: Polynomial) -> "Atom":
        atom = cls(write(term, 4))
        atom.term, atom.head, atom.args = term, head, args
        return atom


def single(atom: Atom, exponent: Exponent = 1) -> Polynomial:
    return {((atom, plain(exponent)),): Fraction(1)}


def constant(value: Fraction | int) -> Polynomial:
    return {(): Fraction(value)} if value else {}


def rational(p: Polynomial) -> Fraction | None:
    return p.get((), Fraction(0)) if p.keys() <= {()} else None


def lone_atom(p: Polynomial) -> Atom | None:
    """The atom that `p` is, if it is one."""
    return next((m[0][0] for m in p if len(p) == len(m) == 1 and p == single(m[0][0])), None)


def _bits(numbers: Iterable[Exponent]) -> int:
    union = 1
    for x in numbers:
        union |= abs(x.numerator) | x.denominator
    return union.bit_length()


def _short(n: int, most: int = _MOST_BITS) -> int:
    if n.bit_length() > most:
        raise TooLarge("a number in it is too long")
    return n


def plain(k: Exponent) -> Exponent:
    if k.denominator == 1:
        return k.numerator  # It is quicker to compare and to hash.
    _short(abs(k.numerator) | k.denominator, _MOST_EXPONENT_BITS)
    return k


def add(p: Polynomial, q: Polynomial, scale: Fraction | int = 1) -> Polynomial:
    """p + scale·q"""
    return collected([*p.items(), *scaled(q, scale).items()])


def scaled(p: Polynomial, scale: Fraction | int) -> Polynomial:
    if scale in (1, -1):
        return p if scale == 1 else {m: -c for m, c in p.items()}
    return {m: c * scale for m, c in p.items()} if scale else {}


def collected(terms: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
    total: Polynomial = {}
    for m, c in terms:
        if m in total:
            c += total[m]
            _short(c.denominator)
        total[m] = c
    return {m: c for m, c in total.items() if c}


def merged(m: Monomial, n: Monomial, k: Exponent = 1) -> Monomial:
    """m·nᵏ"""
    if not n:
        return m
    powers = dict(m)
    for atom, exponent in n:
        powers[atom] = plain(powers.get(atom, 0) + k * exponent)
    return tuple(sorted(item for item in powers.items() if item[1]))


def as_term(p: Polynomial) -> Term:
    """The polynomial written out, with the added terms first."""
    terms = []
    for m, c in sorted(p.items(), key=lambda item: (item[1].numerator < 0, not item[0], item[0])):
        above = times([abs(c.numerator), *(_power_term(a, k) for a, k in m if k > 0)])
        below = times([c.denominator, *(_power_term(a, -k) for a, k in m if k < 0)])
        size = above if below == 1 else ("/", above, below)
        terms.append(size if c.numerator > 0 else ("-", size))
    return plus(terms)


def _power_term(atom: Atom, k: Exponent) -> Term:
    if k == 1:
        return atom.term
    if atom.head == "exp":
        return ("exp", as_term(scaled(atom.args[0], k)))
    return ("sqrt", atom.term) if 2 * k == 1 else ("**", atom.term, number(k))


def primes(value: Fraction) -> list[tuple[Atom, int]]:
    """A positive number as a product of powers. A factor with no small divisor stays whole."""
    counts: dict[int, int] = {}
    for rest, step in ((value.numerator, 1), (value.denominator, -1)):
        for divisor in range(2, min(math.isqrt(rest) + 1, _LARGEST_DIVISOR)):
            while rest % divisor == 0:
                rest, counts[divisor] = rest // divisor, counts.get(divisor, 0) + step
        while rest > 1 and math.isqrt(rest) ** 2 == rest:
            rest, step = math.isqrt(rest), 2 * step
        counts[rest] = counts.get(rest, 0) + step
    return [(Atom.of(p, "whole", constant(p)), k) for p, k in counts.items() if p > 1]


def _ones(m: Monomial) -> Iterator[Polynomial]:
    """For a denominator s = c·n + r of m, (s − r)/(c·n). It is 1, but for the n that m cancels.

    n is the leading monomial of s if it divides m. It is 1 if s = c + d·x and m divides by x.
    """
    powers = dict(m)
    for s in (atom for atom, k in m if atom.head == "sum" and k <= -1):
        p, lead = s.args[0], max(s.args[0], key=lambda n: (sum(k for _, k in n), n))
        if any(atom.head == "sum" or k < 0 for n in p for atom, k in n) or not lead:
            continue
        is_above = all(powers.get(atom, 0) >= k for atom, k in lead)
        is_below = p.keys() == {(), lead} and all(powers.get(atom, 0) <= -k for atom, k in lead)
        if is_above or is_below:
            n = lead if is_above else ()
            top = add(single(s), {other: c for other, c in p.items() if other != n}, -1)
            yield {merged(other, n, -1): c / p[n] for other, c in top.items()}


class Ring:
    """The operations whose cost can grow, under one limit on their work."""

    def __init__(self, work: int = MOST_WORK) -> None:
        self.work = work
        self.memory: dict[Hashable, Any] = {}  # For those who use it.
        self._factored: dict[Hashable, Polynomial] = {}

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise TooLarge("it is past the limit on the checker's work")

    def weighed(self, term: Term) -> Term:
        """`term`, once a walk over it is paid for. Shared parts make it longer than its text."""
        self.spend(length(term))
        return term

    def written(self, p: Polynomial) -> Term:
        """`as_term(p)`, once it is paid for. An atom is spelt out wherever it stands."""
        self.sized(*p.values())
        self.spend(sum(2 + len(atom) // 4 for m in p for atom, _ in m))
        return as_term(p)

    def sized(self, *numbers: Exponent, power: int = 1) -> None:
        """Refuse numbers that would be too long when raised to this power."""
        bits = _bits(numbers)
        if (bits - 1) * abs(power) > _MOST_BITS:
            raise TooLarge("a number in it is too long")
        self.spend(len(numbers) * (1 + bits // 100))

    def atom(self, term: Term, head: str, *args: Polynomial) -> Polynomial:
        atom = Atom.of(term, head, *args)
        self.spend(len(atom) // 4)
        return single(atom)

    def product(self, p: Polynomial, q: Polynomial) -> Polynomial:
        """p·q, with no sum that stands as a factor multiplied out."""
        each = 2 + sum(max(map(len, r), default=0) for r in (p, q)) // 2
        bits = _bits([*p.values(), *q.values()])
        self.spend(len(p) * len(q) * (each + bits // 100))
        found = collected((merged(m, n), c * d) for m, c in p.items() for n, d in q.items())
        if 2 * bits > _MOST_BITS:
            self.sized(*found.values())
        return found

    def multiply(self, p: Polynomial, q: Polynomial) -> Polynomial:
        return self.expanded(self.product(p, q))

    def power(self, p: Polynomial, k: Exponent) -> Polynomial:
        """pᵏ for one term p. Unless k is whole, none of the factors of p may be negative."""
        ((m, c),) = p.items()
        self.sized(k, *(exponent * k for _, exponent in m))
        if k.denominator == 1:
            self.sized(c, power=k.numerator)
            return {merged((), m, k): c**k.numerator}
        return {merged(merged((), m, k), tuple(self.primes(c)), k): Fraction(1)}

    def primes(self, value: Fraction) -> list[tuple[Atom, int]]:
        self.spend((value.numerator * value.denominator).bit_length() * 2)
        return primes(value)

    def expanded(self, p: Polynomial) -> Polynomial:
        """With s^(3/2) = s·√s for a sum or a number s, and |s|² = s², multiplied out."""
        terms: list[tuple[Monomial, Fraction]] = []
        for m, c in p.items():
            for atom, k in m:
                if atom.head == "whole" and (count := math.floor(k)):
                    factors = [self.power(atom.args[0], count)]
                elif atom.head == "sum" and 1 <= k <= _HIGHEST_EXPANDED:
                    factors = [atom.args[0]] * (count := math.floor(k))
                elif atom.head == "Abs" and 2 <= k <= _HIGHEST_EXPANDED:
                    factors = [atom.args[0]] * (count := 2)
                else:
                    continue
                rest = {merged(m, ((atom, count),), -1): c}
                for factor in factors:
                    rest = self.product(rest, factor)
                terms += self.expanded(rest).items()
                break
            else:
                terms.append((m, c))
        return collected(terms)

    def divided(self, p: Polynomial) -> Polynomial:
        """In partial fractions, so that x/(x − 1) and 1 + 1/(x − 1) are written alike."""
        done: list[tuple[Monomial, Fraction]] = []
        for _ in range(_MOST_DIVISIONS):
            rewritten: list[tuple[Monomial, Fraction]] = []
            for m, c in p.items():
                if one := next(_ones(m), None):
                    rewritten += self.multiply({m: c}, one).items()
                else:
                    done.append((m, c))
            if not (p := collected(rewritten)):
                break
        return collected([*done, *p.items()])

    def factored(self, p: Polynomial) -> Polynomial:
        """`p` as one term or none: common factors, denominators, and the sum that is left."""
        if len(p) < 2:
            return p
        self.spend(len(p))
        key = frozenset((m, c.numerator, c.denominator) for m, c in p.items())
        if key not in self._factored:
            self._factored[key] = self._as_product(p)
        return self._factored[key]

    def _as_product(self, p: Polynomial) -> Polynomial:
        outer: Monomial = ()
        while len(p) > 1:
            self.sized(*p.values())
            tables = [dict(m) for m in p]
            atoms = sorted({atom for table in tables for atom in table})
            self.spend(len(atoms) * len(p) // 4)
            least = ((atom, min(table.get(atom, 0) for table in tables)) for atom in atoms)
            if not (shared := tuple(item for item in least if item[1])):
                above = math.gcd(*(c.numerator for c in p.values()))
                below = reduce(lambda n, c: _short(math.lcm(n, c.denominator)), p.values(), 1)
                content = Fraction(above if p[max(p)] > 0 else -above, below)
                p = scaled(self.grouped(scaled(p, 1 / content)), content)
                break
            outer = merged(outer, shared)
            p = self.expanded({merged(m, shared, -1): c for m, c in p.items()})
        return self.product(p, {outer: Fraction(1)}) if outer else p

    def grouped(self, p: Polynomial) -> Polynomial:
        """`p` as one atom."""
        return p if lone_atom(p) else self.atom(self.written(p), "sum", p)

    def opposite(self, atom: Atom) -> Polynomial:
        """−atom, as one atom."""
        return self.grouped(scaled(atom.args[0] if atom.head == "sum" else single(atom), -1))
