"""What is known at one place in a proof, and what follows from it at sight.

A context stands for the set of points at which its facts hold. `normal` gives a polynomial that
equals a term at each of them, and `signs` the signs that a term can have there. Both raise `Unmet`
unless the term is seen to have a value at each. Neither searches, and a context never changes.

>>> from boundcalc.checker.terms import read_fact, read_term
>>> known = Context(Ring()).assuming(read_fact("x > 0"), read_fact("x < 1"))
>>> known.shows(read_fact("log(x)/(x - 1) > 0")), known.normal(read_term("log(x^2) - 2*log(x)"))
(True, {})
>>> known.signs(read_term("sqrt(2*x - 1)"))
Traceback (most recent call last):
boundcalc.checker.context.Unmet: 2*x - 1 >= 0 has not been shown
"""

import math
from collections.abc import Callable, Iterable
from copy import copy
from fractions import Fraction
from functools import reduce, wraps
from typing import Any, TypeVar

from boundcalc.checker.calculus import LINE, End, range_of, signs_of
from boundcalc.checker.polynomials import (
    ONE,
    Atom,
    Exponent,
    Polynomial,
    Ring,
    add,
    collected,
    constant,
    lone_atom,
    merged,
    rational,
    scaled,
    single,
)
from boundcalc.checker.terms import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Assertion,
    Rejected,
    Signs,
    Term,
    minus,
    plus,
    symbols,
    unfolded,
    write,
)

_MOST_STEPS = 12  # Of the recurrence of Γ.
_GAMMA_AT: dict[Fraction | None, Term] = {Fraction(1): 1, Fraction(1, 2): ("sqrt", ("pi",))}

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_Method = Callable[["Context", _Key], _Value]


class Unmet(Rejected):
    """A side condition, such as that a denominator is not 0.

    It `is_necessary` if the term has no value where it fails.
    """

    def __init__(self, need: Assertion, is_necessary: bool = True) -> None:
        self.need, self.is_necessary = need, is_necessary

    def __str__(self) -> str:
        return f"{self.need} has not been shown"


def _remembered(method: _Method[_Key, _Value]) -> _Method[_Key, _Value]:
    @wraps(method)
    def recall(self: "Context", key: _Key) -> _Value:
        found: _Value | None = self._memory.get((method, key))
        if found is None:
            self.ring.spend(4)
            found = self._memory[method, key] = method(self, key)
        return found

    return recall


def signs_of_sum(signs: Iterable[Signs]) -> Signs:
    each = list(signs)
    seen = frozenset[int]().union(*each)
    may_vanish = seen >= NONZERO or all(0 in s for s in each)
    return seen | ZERO if may_vanish else seen - ZERO


def _times(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


def _power(base: Signs, k: Exponent) -> Signs:
    """The signs of a power that has a value."""
    kept = base - (ZERO if k <= 0 else set()) - ({-1} if k.denominator > 1 else set())
    return frozenset(sign if k.numerator % 2 else abs(sign) for sign in kept)


def _sign(value: Fraction) -> Signs:
    return frozenset({(value.numerator > 0) - (value.numerator < 0)})


class Context:
    def __init__(self, ring: Ring, integers: Iterable[str] = ()) -> None:
        self.ring, self.integers = ring, frozenset(integers)
        self.facts: dict[Term, Signs] = {}
        self.box: dict[str, tuple[End, End]] = {}
        self.is_empty = False  # Whether its facts are seen to contradict each other.
        self._atoms: dict[Atom, Signs] = {}
        self._memory: dict[Any, Any] = {}

    # Facts

    def assuming(self, *facts: Assertion) -> "Context":
        """The points at which these hold too. So their sides have values there."""
        return reduce(lambda known, fact: known.knowing(*fact.difference), facts, self)

    def knowing(self, term: Term, signs: Signs) -> "Context":
        known = self
        while not known.is_empty:
            try:
                return known._with(term, signs)
            except Unmet as unmet:
                if not unmet.is_necessary:
                    break  # To leave a fact out is always sound.
                known = known.assuming(unmet.need)
        return known

    def _with(self, term: Term, signs: Signs) -> "Context":
        p, new = self.normal(self.ring.weighed(term)), copy(self)
        self.ring.spend(20 + len(self.facts) // 8)
        new._memory, new._atoms, new.box = {}, dict(self._atoms), dict(self.box)
        new.facts = {**self.facts, term: signs & self.facts.get(term, ANY)}
        new.is_empty = not signs & self.signs(term)
        found = [(p, signs)]
        for turn in (turn for turn in (1, -1) if -turn not in signs):
            found += [(gap, POSITIVE) for gap in new._narrow(scaled(p, turn), 0 not in signs)]
        for q, allowed in found:
            turn, atom = self._essence(self.ring.factored(q))
            if atom is not None:
                (((opposite, _),),) = self.ring.opposite(atom)
                for each, way in ((atom, turn), (opposite, -turn)):
                    new._atoms[each] = new._atoms.get(each, ANY) & {way * sign for sign in allowed}
        return new

    def _narrow(self, p: Polynomial, strict: bool) -> list[Polynomial]:
        """Shrink the box: a·x + b ≥ 0 gives x ≥ −b/a where a > 0, and x ≤ −b/a where a < 0.

        If p > 0, then x is off that end. Its distances to such ends are returned.
        """
        gaps = []
        for x in sorted({atom for m in p for atom, k in m if atom.head == "symbol" and k == 1}):
            a = {merged(m, ((x, 1),), -1): c for m, c in p.items() if (x, 1) in m}
            b = {m: -c for m, c in p.items() if (x, 1) not in m}
            limit = ("/", self.ring.written(b), self.ring.written(a))
            if x in symbols(limit) or not (turn := range_of(limit[2], self.box, self.ring).sign):
                continue
            found = range_of(limit, self.box, self.ring)
            end = found.lower if turn == 1 else -found.upper  # A lower limit of turn·x.
            if strict and isinstance(end, Fraction) and symbols(limit):
                gaps.append(add(scaled(single(x), turn), constant(end), -1))
            if x in self.integers and isinstance(end, Fraction):
                end = Fraction(math.floor(end) + 1 if strict else math.ceil(end))
            low, high = self.box.get(x, LINE)
            self.box[x] = low, high = (max(low, end), high) if turn == 1 else (low, min(high, -end))
            self.is_empty |= low > high
        return gaps

    def shows(self, claim: Assertion) -> bool:
        term, allowed = claim.difference
        return self.is_empty or self.facts.get(term, ANY) <= allowed or self.signs(term) <= allowed

    def require(self, claim: Assertion) -> None:
        if not self.shows(claim):
            raise Unmet(claim)

    def is_whole(self, term: Term) -> bool:
        match term:
            case ("+" | "-" | "*" | "Min" | "Max" | "Abs" | "factorial" | "binomial", *args):
                return all(map(self.is_whole, args))
            case ("**", a, b):
                return self.is_whole(a) and self.is_whole(b) and self.signs(b) <= NONNEGATIVE
            case (name, *_):
                return name in ("ceiling", "floor")
        return isinstance(term, int) or term in self.integers

    # Signs

    @_remembered
    def signs(self, term: Term) -> Signs:
        """By the facts, by the rules of signs on the term and on its normal form, by intervals."""
        found = self.facts.get(term, ANY)
        head = parts[0] if isinstance(parts := unfolded(term), tuple) else "symbol"
        if len(found) > 1:
            found &= self._signs_by_parts(parts)
        if len(found) > 1 and head in ("+", "*", "/", "**"):  # Else that has just been done.
            found &= self.polynomial_signs(self.normal(term))
        if len(found) > 1 and head not in ("-", "*", "/"):  # Else its parts' intervals say as much.
            found &= signs_of(range_of(term, self.box, self.ring))
        return found

    def _signs_by_parts(self, term: Term) -> Signs:
        match term:
            case ("+", *args):
                return signs_of_sum(map(self.signs, args))
            case ("-", a):
                return frozenset(-sign for sign in self.signs(a))
            case ("*", *args):
                return reduce(_times, map(self.signs, args))
            case ("/", a, b):
                self.require(Assertion(b, "!=", 0))
                return _times(self.signs(a), self.signs(b))
            case ("**", a, b):
                k = self._exponent(a, b)
                if k is not None:
                    return _power(self.signs(a), k)
                return self.signs(a) if self.signs(a) <= NONNEGATIVE else ANY
            case int():
                return POSITIVE if term else ZERO
        return self.polynomial_signs(self.normal(term))

    def polynomial_signs(self, p: Polynomial) -> Signs:
        found = self.termwise_signs(p)
        if len(found) > 1:
            product = self.ring.factored(p)
            turn, atom = self._essence(product)
            found &= self.termwise_signs(product)
            if atom is not None:
                found &= {turn * sign for sign in self._atoms.get(atom, ANY)}
        return found

    def termwise_signs(self, p: Polynomial) -> Signs:
        self.ring.spend(len(p))
        return signs_of_sum(_times(_sign(c), self._monomial_signs(m)) for m, c in p.items())

    @_remembered
    def _monomial_signs(self, m: tuple[tuple[Atom, Exponent], ...]) -> Signs:
        return reduce(_times, (_power(self.atom_signs(atom), k) for atom, k in m), POSITIVE)

    def _essence(self, product: Polynomial) -> tuple[int, Atom | None]:
        """A sign and an atom whose product has the sign of `product`. Facts are filed by it."""
        for m, c in product.items():
            turn, rest = 1 if c > 0 else -1, []
            for atom, k in m:
                if (found := self._monomial_signs(((atom, k),))) in ({1}, {-1}):
                    turn *= min(found)
                else:
                    rest.append((atom, 1 if k.numerator % 2 else 2))
            if rest:
                (((atom, _),),) = self.ring.grouped({tuple(rest): Fraction(1)})
                return turn, atom
        return 1, None

    @_remembered
    def atom_signs(self, atom: Atom) -> Signs:
        if atom.head in ("exp", "pi", "whole", "Gamma"):
            return POSITIVE
        found = self._atoms.get(atom, ANY)
        if len(found) > 1 and atom.head == "sum":
            found &= self.termwise_signs(atom.args[0])
        elif len(found) > 1 and atom.head == "log":
            found &= self.polynomial_signs(add(atom.args[0], ONE, -1))
        elif len(found) > 1 and atom.args:
            inner, *others = map(self.polynomial_signs, atom.args)
            if atom.head in ("Min", "Max"):
                pick = min if atom.head == "Min" else max
                ends = [pick(end(s, default=0) for s in (inner, *others)) for end in (min, max)]
                found &= set(range(ends[0], ends[1] + 1))
            elif atom.head == "Abs":
                found &= set(map(abs, inner))
            elif atom.head == "ceiling" and inner <= POSITIVE:
                found &= POSITIVE
            elif atom.head == "**" and inner <= NONNEGATIVE:
                found &= NONNEGATIVE
        if len(found) > 1:
            found &= signs_of(range_of(atom.term, self.box, self.ring))
        return found

    # The normal form

    @_remembered
    def normal(self, term: Term) -> Polynomial:
        ring = self.ring
        match term := unfolded(term):
            case str():
                return single(Atom.of(term))
            case ("pi",):
                return single(Atom.of(term, "pi"))
            case ("+", *args):
                terms = [item for arg in args for item in self.normal(arg).items()]
                ring.sized(*(c for _, c in terms))
                return collected(terms)
            case ("-", a):
                return scaled(self.normal(a), -1)
            case ("*", *args):
                return reduce(ring.multiply, map(self.normal, args))
            case ("/", a, b):
                below = self.product(("**", b, ("-", 1)))
                may_cancel = any(atom.head == "sum" for m in below for atom, _ in m)
                return ring.multiply(self.product(a) if may_cancel else self.normal(a), below)
            case ("**", _, _) | ("Gamma", _):
                return ring.expanded(self.product(term))
            case ("log", a):
                self.require(Assertion(a, ">", 0))
                return self._log(self.product(a))
            case ("exp", a):
                return ring.expanded(self._exp(self.normal(a)))
            case ("Abs", a):
                return ring.expanded(self._absolute(self.product(a)))
            case ("Min" | "Max" as name, *args):
                return self._extreme(name, args)
            case ("ceiling" | "floor" as name, a):
                return self._rounded(name, self.normal(a))
            case ("kl", p, q):
                return self._entropy(p, q)
            case ("digamma", a):
                self.require(Assertion(a, ">", 0))
                return self._applied("digamma", self.normal(a))
        if isinstance(term, tuple):
            raise Rejected(f"{write(term)} is not seen to have a value")
        ring.sized(Fraction(term))
        return constant(Fraction(term))

    @_remembered
    def product(self, term: Term) -> Polynomial:
        """A polynomial of at most one term that equals `term`. Its factors stay apart."""
        ring = self.ring
        match term := unfolded(term):
            case ("-", a):
                return scaled(self.product(a), -1)
            case ("*", *args):
                return reduce(ring.product, map(self.product, args))
            case ("/", a, b):
                return ring.product(self.product(a), self.product(("**", b, ("-", 1))))
            case ("**", a, b):
                k, base = self._exponent(a, b), self.product(a)
                if not base:
                    return {}
                if k is not None:
                    return ring.power(base if k.denominator == 1 else self._nonnegative(base), k)
                if self.signs(a) <= POSITIVE:
                    return self._exp(ring.multiply(self.normal(b), self._log(base)))
                args = [self.normal(a), self.normal(b)]
                return ring.atom(("**", *map(ring.written, args)), "**", *args)
            case ("Gamma", a):
                self.require(Assertion(a, ">", 0))
                return self._gamma(self.normal(a))
        return self._turned(ring.factored(self.normal(term)), only_sums=True)

    def _exponent(self, a: Term, b: Term) -> Fraction | None:
        """b, if it is a rational number. It requires that aᵇ has a value, which 0⁰ has not."""
        k = rational(self.normal(b))
        is_whole = self.is_whole(b) if k is None else k.denominator == 1
        if not is_whole and not self.shows(Assertion(a, ">=", 0)):
            raise Unmet(Assertion(a, ">=", 0), is_necessary=k is not None)
        takes_zero = self.shows(Assertion(b, ">", 0)) if k is None else k > 0
        if not takes_zero and not self.shows(Assertion(a, "!=", 0)):
            if self.shows(Assertion(a, "==", 0)):
                raise Unmet(Assertion(b, ">", 0))
            raise Unmet(Assertion(a, "!=", 0), is_necessary=bool(k))
        return k

    def _turned(self, product: Polynomial, only_sums: bool = False) -> Polynomial:
        """With aᵏ = (−1)ᵏ(−a)ᵏ, for each factor a that is not positive and a whole k."""
        for atom, k in next(iter(product), ()):
            is_wanted = k.denominator == 1 and (atom.head == "sum" or not only_sums)
            if is_wanted and self.atom_signs(atom) <= NONPOSITIVE:
                opposite = scaled(self.ring.opposite(atom), -1)
                product = self.ring.product(product, single(atom, -k))
                product = self.ring.product(product, self.ring.power(opposite, k))
        return product

    def _nonnegative(self, product: Polynomial) -> Polynomial:
        """A product that is not negative, rewritten so that none of its factors is."""
        ((m, c),) = self._turned(product).items()
        doubtful = [
            (atom, k)
            for atom, k in m
            if k.denominator == 1 and k % 2 and not self.atom_signs(atom) <= NONNEGATIVE
        ]
        if c > 0 and not doubtful:
            return self._absolute({m: c})
        # Beside a factor that may be 0, the sign of the others is open. So it stays with them.
        rest = tuple(power for power in m if not self._monomial_signs((power,)) <= POSITIVE)
        outer, turn = self._absolute({merged(m, rest, -1): abs(c)}), Fraction(1 if c > 0 else -1)
        if len(rest) == 1 and doubtful:  # An odd power has the sign of its base.
            ((atom, k),) = rest
            inner = self.ring.power(single(atom) if c > 0 else self.ring.opposite(atom), k)
        else:
            inner = self.ring.grouped(self.ring.expanded({rest: turn}))
        return self.ring.product(outer, inner)

    def _absolute(self, product: Polynomial) -> Polynomial:
        """|Π aᵏ| = Π |a|ᵏ"""
        for m, c in self._turned(product).items():
            product = constant(abs(c))
            for atom, k in m:
                size = single(atom)
                if k.denominator == 1 and not self.atom_signs(atom) <= NONNEGATIVE:
                    size = self.ring.atom(("Abs", atom.term), "Abs", size)
                product = self.ring.product(product, self.ring.power(size, k))
        return product

    def _log(self, product: Polynomial) -> Polynomial:
        """log Π aᵏ = Σ k·log a. The product is positive, so each a is, once none is negative."""
        total: Polynomial = {}
        for m, c in (self._nonnegative(product) if product else {}).items():
            for atom, k in (*m, *self.ring.primes(c)):
                if atom.head == "exp":
                    total = add(total, atom.args[0], k)
                else:
                    total = add(total, self.ring.atom(("log", atom.term), "log", single(atom)), k)
        return total

    def _exp(self, p: Polynomial) -> Polynomial:
        """exp Σ c·m = Π (exp m)ᶜ, and exp log a = a."""
        product = ONE
        for m, c in self.ring.divided(p).items():
            if len(m) == 1 and m[0][0].head == "log" and m[0][1] == 1:
                base = m[0][0].args[0]
            else:
                unit = {m: Fraction(1)}
                base = self.ring.atom(("exp", self.ring.written(unit)), "exp", unit)
            product = self.ring.product(product, self.ring.power(base, c))
        return product

    def _extreme(self, name: str, args: list[Term]) -> Polynomial:
        """An argument drops out if another is seen to be at least as extreme."""
        kept: dict[str, Polynomial] = {}
        for p in map(self.normal, args):
            atom = lone_atom(p)
            inside = atom.args if atom and atom.head == name else [p]
            kept |= {write(self.ring.written(q)): q for q in inside}
        loses = NONNEGATIVE if name == "Min" else NONPOSITIVE
        for key in sorted(kept):
            p = kept.pop(key)
            if not any(self.polynomial_signs(add(p, q, -1)) <= loses for q in kept.values()):
                kept[key] = p
        first, *more = kept.values()
        if not more:
            return first
        return self.ring.atom((name, *map(self.ring.written, kept.values())), name, *kept.values())

    def _entropy(self, p: Term, q: Term) -> Polynomial:
        """kl(p, q) is written out, with 0·log 0 = 0, if it is seen whether p is 0, 1 or between."""
        for need in ((q, ">", 0), (q, "<", 1), (p, ">=", 0), (p, "<=", 1)):
            self.require(Assertion(*need))
        sides = [(a, b) for a, b in ((p, q), (minus(1, p), minus(1, q))) if self.signs(a) != ZERO]
        if all(self.signs(a) <= POSITIVE for a, _ in sides):
            return self.normal(plus(("*", a, ("log", ("/", a, b))) for a, b in sides))
        args = [self.normal(p), self.normal(q)]
        atom = self.ring.atom(("kl", *map(self.ring.written, args)), "kl", *args)
        return {} if args[0] == args[1] else atom

    def _gamma(self, p: Polynomial) -> Polynomial:
        """By Γ(u + 1) = uΓ(u), from a positive u whose constant term is in [0, 2)."""
        whole = math.floor(p.get((), 0))
        for steps in (whole, whole - 1) if abs(whole) <= _MOST_STEPS else ():
            u = add(p, constant(Fraction(steps)), -1)
            if self.polynomial_signs(u) <= POSITIVE:
                value = _GAMMA_AT.get(rational(u))
                found = self._applied("Gamma", u) if value is None else self.product(value)
                for j in range(min(steps, 0), max(steps, 0)):
                    factor = self.ring.written(add(u, constant(Fraction(j))))
                    factor = factor if j >= 0 else ("/", 1, factor)
                    found = self.ring.product(found, self.product(factor))
                return found
        return self._applied("Gamma", p)

    def _applied(self, name: str, p: Polynomial) -> Polynomial:
        return self.ring.atom((name, self.ring.written(p)), name, p)

    def _rounded(self, name: str, p: Polynomial) -> Polynomial:
        """⌈k + x⌉ = k + ⌈x⌉ for a whole k, and likewise for the floor."""
        whole = {m: c for m, c in p.items() if self.is_whole(self.ring.written({m: c}))}
        rest = add(p, whole, -1)
        term = (name, self.ring.written(rest))
        exact = range_of(term, self.box, self.ring).exact
        return add(whole, self.ring.atom(term, name, rest) if exact is None else constant(exact))
