"""The limit of a term as a symbol n tends to infinity, by orders of growth.

>>> from boundcalc.checker.polynomials import Ring
>>> from boundcalc.checker.terms import read_fact, read_term, write
>>> known = Context(Ring()).assuming(*map(read_fact, ["n >= 2", "q > 0", "q < 1"]))
>>> [write(limit(read_term(text), "n", known)) for text in ("n**5*q**n", "log(n/(n + 1) + q)")]
['0', 'log(q + 1)']
"""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from typing import TypeAlias

from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import ONE, Atom, Exponent, Monomial, Polynomial, add
from boundcalc.checker.terms import (
    BINDERS,
    NEGATIVE,
    POSITIVE,
    ZERO,
    Rejected,
    Signs,
    Term,
    symbols,
)

# The logarithm of a size, up to a bounded term: the coefficient of each nʲ with j > 0, that of
# log n under the key 0, and that of log log n under −1.
Growth: TypeAlias = dict[Exponent, Polynomial]


def limit(term: Term, n: str, known: Context) -> Term:
    """It is the limit if it has a value, since the functions are continuous on their domains.

    For any values of the other symbols, what is `known` must hold once n is large enough.
    """
    if n not in symbols(known.ring.weighed(term)):
        return term
    with suppress(Rejected):
        orders, p = _Orders(n, known), known.normal(term)
        for form in (p, known.ring.divided(p), known.ring.factored(p)):
            fixed = {m: c for m, c in form.items() if not orders.parted(m)[0]}
            if orders.vanish(m for m in form if m not in fixed):
                return known.ring.written(fixed)
    if not isinstance(term, tuple) or term[0] in ("ceiling", "floor", *BINDERS):
        raise Rejected("its bound is not seen to have a limit")
    return (term[0], *(limit(part, n, known) for part in term[1:]))


def _combined(a: Growth, b: Growth, k: Exponent) -> Growth:
    return {j: p for j in a | b if (p := add(a.get(j, {}), b.get(j, {}), k))}


class _Orders:
    def __init__(self, n: str, known: Context) -> None:
        self.n, self.known = n, known

    def sign(self, growth: Growth) -> Signs:
        return self.known.polynomial_signs(growth[max(growth)]) if growth else ZERO

    def vanish(self, terms: Iterable[Monomial]) -> bool:
        with suppress(Rejected):
            return all(self.sign(self.of_monomial(m)) == NEGATIVE for m in terms)
        return False

    def parted(self, m: Monomial) -> tuple[Monomial, Monomial]:
        """The factors with n, and the others."""
        moving = tuple(power for power in m if self.n in symbols(power[0].term))
        return moving, tuple(power for power in m if power not in moving)

    def of_monomial(self, m: Monomial) -> Growth:
        """That of its factors with n."""
        found: Growth = {}
        for atom, k in self.parted(m)[0]:
            self.known.ring.spend(len(atom))
            found = _combined(found, self.of_atom(atom), k)
        return found

    def of_polynomial(self, p: Polynomial) -> Growth:
        """That of a group of like terms that is not 0, and outgrows all others."""
        groups: dict[Monomial, Polynomial] = {}
        for m, c in p.items():
            moving, fixed = self.parted(m)
            groups.setdefault(moving, {})[fixed] = c
        each = {m: self.of_monomial(m) for m in groups}
        for m, growth in each.items():
            gaps = (_combined(growth, each[other], -1) for other in each if other != m)
            is_greatest = all(self.sign(gap) == POSITIVE for gap in gaps)
            if is_greatest and 0 not in self.known.polynomial_signs(groups[m]):
                return growth
        raise Rejected("no term is seen to be the greatest")

    def of_atom(self, atom: Atom) -> Growth:
        if atom.head == "symbol":
            return {0: ONE}
        if atom.head in ("sum", "Abs"):
            return self.of_polynomial(atom.args[0])
        if atom.head == "log":
            inner = self.of_polynomial(atom.args[0])
            if max(inner, default=-1) == 0 and 0 not in self.sign(inner):
                return {-1: ONE}
        if atom.head == "exp":
            ((moving, fixed),) = map(self.parted, atom.args[0])
            (base, j), scale = moving[0], {fixed: Fraction(1)}
            if not moving[1:] and base.head == "symbol":
                return {j: scale} if j > 0 else {}
            if not moving[1:] and (base.head, j) == ("log", 1):
                inner = self.of_polynomial(base.args[0])
                return {i: self.known.ring.multiply(p, scale) for i, p in inner.items()}
        raise Rejected(f"the growth of {atom} is not seen")
