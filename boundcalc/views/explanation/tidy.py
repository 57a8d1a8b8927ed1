"""Terms without the clutter that substitution and differentiation leave in them.

Nothing is multiplied out. A tidied term has the value of the original wherever that has one.

>>> from boundcalc.checker.terms import read_term, write
>>> write(tidy(read_term("1/2*t**(1/2 - 1) + (-1)*(1/t) - log(0 + 1)")))
'1/(2*sqrt(t)) - 1/t'
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from decimal import Decimal
from fractions import Fraction

from boundcalc.checker.terms import Term, number, plus, times

_MOST_BITS = 24  # 10³ is written 1000, but 2¹⁰⁰ stays.
_ONE = Fraction(1)


class _Factors:
    """A product: a coefficient, and bases with rational exponents."""

    def __init__(self, term: Term) -> None:
        self.coefficient = _ONE
        self.powers: dict[Term, Fraction] = {}
        self._take(term, _ONE)
        powers, self.powers = self.powers, {}
        for base, k in powers.items():  # √2·√2 has become a whole power.
            self._take(base, k)
        growth = {b: k for b, k in self.powers.items() if isinstance(b, tuple) and b[0] == "exp"}
        if len(growth) > 1 or any(abs(k) != 1 and base[1] != 1 for base, k in growth.items()):
            self.powers = {base: k for base, k in self.powers.items() if base not in growth}
            exponents = (("*", number(k), base[1]) for base, k in growth.items())
            self._take(("exp", _sum(exponents, opened=True)), _ONE)

    def _take(self, term: Term, k: Fraction) -> None:
        is_whole = k.denominator == 1
        match term:
            case 1 | ("exp", 0):
                pass
            case ("-", a) if is_whole:
                self.coefficient *= -1 if k % 2 else 1
                self._take(a, k)
            case ("*", *factors) if is_whole:
                for factor in factors:
                    self._take(factor, k)
            case ("/", a, b) if is_whole:
                self._take(a, k)
                self._take(b, -k)
            case ("sqrt", a) if is_whole:
                self._take(a, k / 2)
            case ("**", a, b) if is_whole and (exponent := as_number(b)) is not None:
                self._take(a, exponent * k)
            case int() | Decimal() if (value := _raised(Fraction(term), k)) is not None:
                self.coefficient *= value
            case _ if k:
                self.powers[term] = self.powers.get(term, 0) + k

    def term(self) -> Term:
        above = [_power(base, k) for base, k in self.powers.items() if k > 0]
        below = [_power(base, -k) for base, k in self.powers.items() if k < 0]
        above.sort(key=_rank)
        below.sort(key=_rank)
        p, q = abs(self.coefficient).as_integer_ratio()
        if not p:
            return 0
        is_decimal = q >= 10 and q % 5 == 0 and 10**15 % q == 0 and p < 10**12
        if is_decimal and (p > 1 or not above + below):  # 0.3x and 0.1, but x/10.
            size = times([Decimal(p) / q, *above])
        else:
            size, below = times([p, *above]), [q, *below]
        size = size if times(below) == 1 else ("/", size, times(below))
        return size if self.coefficient > 0 else ("-", size)


def _rank(factor: Term) -> int:
    """Letters and their powers come first, and functions last."""
    base = factor[1] if isinstance(factor, tuple) and factor[0] == "**" else factor
    if not isinstance(base, tuple) or base in (("pi",), ("exp", 1)):
        return int(isinstance(base, str))
    return {"+": 2, "sqrt": 3}.get(base[0], 4)


def _raised(base: Fraction, k: Fraction) -> Fraction | None:
    if not base:
        return base if k > 0 else None
    if k.denominator == 2:
        root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
        return _raised(root, 2 * k) if root**2 == base else None
    is_short = abs(k) == 1 or abs(k) * max(base.as_integer_ratio()).bit_length() <= _MOST_BITS
    return base**k.numerator if k.denominator == 1 and is_short else None


def _power(base: Term, k: Fraction) -> Term:
    return base if k == 1 else ("sqrt", base) if 2 * k == 1 else ("**", base, number(k))


def as_number(term: Term) -> Fraction | None:
    """The value of a tidy term that is written as a rational number."""
    match term:
        case int() | Decimal():
            return Fraction(term)
        case ("/", int(p), int(q)) if q:
            return Fraction(p, q)
        case ("-", a) if (value := as_number(a)) is not None:
            return -value
    return None


def _sum(terms: Iterable[Term], opened: bool = False) -> Term:
    """Like terms are collected. A bracket after a minus sign stays, unless it is to be `opened`."""
    found: dict[Hashable, _Factors] = {}
    pending = list(terms)[::-1]
    while pending:
        each = _Factors(pending.pop())
        match each.term():
            case ("+", *inner):
                pending += inner[::-1]
            case ("-", ("+", *inner)) if opened:
                pending += [("-", term) for term in inner[::-1]]
            case _:
                like = found.setdefault(frozenset(each.powers.items()), each)
                like.coefficient += 0 if like is each else each.coefficient
    kept = [each for each in found.values() if each.coefficient]
    first = next((index for index, each in enumerate(kept) if each.coefficient > 0), 0)
    kept = [*kept[first : first + 1], *kept[:first], *kept[first + 1 :]]
    return plus(each.term() for each in kept)


def tidy(term: Term) -> Term:
    if not isinstance(term, tuple):
        return term
    match term := (term[0], *map(tidy, term[1:])):
        case ("+", *terms):
            return _sum(terms)
        case ("log", 1) | ("sinh" | "tanh" | "Abs", 0):
            return 0
        case ("cosh", 0) | ("**", 1, _):
            return 1
        case ("log", ("exp", a)) | ("exp", ("log", a)):
            return a  # type: ignore[no-any-return]
        case ("log", ("/", 1, ("exp", a))):
            return _Factors(("-", a)).term()
        case ("exp", ("*", *factors, ("log", a))):
            return _Factors(("**", a, times(factors))).term()
        case ("exp", ("-", ("*", *factors, ("log", a)))):
            return _Factors(("**", a, ("-", times(factors)))).term()
    return _Factors(term).term()


def difference(greater: Term, lesser: Term) -> Term:
    """Of two tidy terms, with no bracket around the lesser."""
    return _sum([greater, ("-", lesser)], opened=True)


def parts_of(operation: str, term: Term) -> tuple[Term, ...]:
    return term[1:] if isinstance(term, tuple) and term[0] == operation else (term,)


def unsigned(term: Term) -> Term:
    """A tidy product with its minus sign moved into a bracket: −2(a − b) is 2(b − a)."""
    product = _Factors(term)
    for base, k in product.powers.items():
        is_difference = any(isinstance(x, tuple) and x[0] == "-" for x in parts_of("+", base))
        if product.coefficient < 0 and k == 1 and is_difference:
            return _Factors(("*", ("-", term), ("/", difference(0, base), base))).term()
    return term


def likeness(term: Term) -> Hashable:
    """The same for terms that differ only in the order of their terms and factors."""
    if not isinstance(term, tuple):
        return term
    parts = tuple(map(likeness, term[1:]))
    is_unordered = term[0] in ("+", "*", "Min", "Max")
    return term[0], frozenset(Counter(parts).items()) if is_unordered else parts
