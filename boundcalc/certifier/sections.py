"""A slack as a function of one symbol, in the forms whose derivatives are the plainest."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial

from boundcalc.certifier.draft import (
    Draft,
    Target,
    atoms_of,
    collected_by,
    is_constant,
    is_transcendental,
    names_in,
    nested_atoms,
    unit,
)
from boundcalc.checker.calculus import derivative
from boundcalc.checker.polynomials import (
    Atom,
    Monomial,
    Polynomial,
    add,
    as_term,
    collected,
    constant,
    merged,
)
from boundcalc.checker.terms import POSITIVE, Assertion, Rejected, Term, plus, substituted, times

_MOST_FORMS = 6


@dataclass(frozen=True)
class Section:
    """slack = scale·f(moving), with a positive scale. `f` is a term in the new symbol `t`.

    `moving` is the atom `x` or a term in it, and `rate` is f′(moving).
    """

    scale: Term
    f: Term
    t: str
    x: Atom
    moving: Term
    rate: Polynomial

    def at(self, value: Term) -> Term:
        return substituted(self.f, {self.t: value})

    def changed(self, moving: Term, back: Term, draft: Draft) -> "Section":
        """As a function of another term, in which it may have a value at 0: a limit at infinity.

        `back` is x in terms of t, where t is the new `moving`.
        """
        inside = draft.supposing(Assertion(0, "<", self.t), Assertion(self.t, "<", moving))
        f = as_term(inside.hoping(self.at(back)))
        slope = substituted(derivative(back, self.t) or 0, {self.t: moving})
        rate = draft.ring.multiply(self.rate, draft.known.normal(slope))
        return Section(self.scale, f, self.t, self.x, moving, rate)


@lru_cache(maxsize=16)
def sections(target: Target) -> list[Section]:
    """Those with the plainest derivatives come first."""
    draft, t, found = target.draft, target.draft.fresh(), []
    for x in nested_atoms(target.slack):
        if x.head in ("symbol", "ceiling", "floor") and not is_constant(x):
            for scale, form in _forms(target, x):
                with suppress(Rejected):
                    if rate := rate_of(form, x, draft):
                        f = _replaced(_with_powers(form, x), x.term, t)
                        found.append(Section(as_term(scale), f, t, x, x.term, rate))
    return sorted(found, key=partial(_rank, draft))


def _rank(draft: Draft, section: Section) -> tuple[int, bool, int]:
    may_vanish = draft.known.signs(section.scale) != POSITIVE
    return difficulty(section.rate), may_vanish, len(section.rate)


def rate_of(p: Polynomial, x: Atom, draft: Draft) -> Polynomial:
    """The derivative of p in the atom x."""
    terms: list[tuple[Monomial, Fraction]] = []
    for atom in (atom for atom in atoms_of(p) if names_in(x) <= names_in(atom)):
        if (slope := derivative(_replaced(atom.term, x.term, "_"), "_")) is None:
            raise Rejected("it has corners")
        powers = ((m, c, dict(m).get(atom, 0)) for m, c in p.items())
        outer = {merged(m, ((atom, 1),), -1): c * k for m, c, k in powers if k}
        inner = draft.known.normal(substituted(slope, {"_": x.term}))
        terms += draft.ring.multiply(outer, inner).items()
    return collected(terms)


def difficulty(p: Polynomial) -> int:
    """A count of the functions that stand between p and a goal of algebra. It is 0 for one such."""
    keys = list(collected_by(p, is_transcendental))
    plain = atoms_of(*collected_by(p, is_transcendental).values())
    inner = nested_atoms(*(arg for atom in atoms_of(p) if atom.head != "exp" for arg in atom.args))
    outer = [a for a in atoms_of(p) if is_transcendental(a)] if keys[1:] else []
    functions = {*outer, *filter(is_transcendental, inner)}
    names = [names_in(atom) for atom in functions]
    free = {x for atom in plain for x in _outside_functions(atom)}
    tied = sum(
        not own.isdisjoint(free.union(*names[:i], *names[i + 1 :])) for i, own in enumerate(names)
    )
    return tied + len(keys) if tied else 0


def _outside_functions(atom: Atom) -> Iterator[str]:
    if atom.head == "symbol":
        yield from names_in(atom)
    elif not is_transcendental(atom):
        yield from (x for inner in atoms_of(*atom.args) for x in _outside_functions(inner))


def _with_powers(p: Polynomial, x: Atom) -> Term:
    """p with bᵏ for exp(k·log b) where b depends on x, since that has a value at b = 0 too."""
    terms: list[Term] = []
    for m, c in p.items():
        exponents: dict[Atom, Polynomial] = {}
        rest = dict(m)
        for atom, k in m:
            inner = next(iter(atom.args[0])) if atom.head == "exp" else ()
            logs = [power for power in inner if power[0].head == "log"]
            if len(logs) == 1 and logs[0][1] == 1 and names_in(x) <= names_in(logs[0][0]):
                (base,) = atoms_of(logs[0][0].args[0])
                before = exponents.get(base, constant(rest.pop(base, 0)))
                exponents[base] = add(before, unit(merged(inner, tuple(logs), -1), k))
                del rest[atom]
        powers = [("**", base.term, as_term(k)) for base, k in exponents.items()]
        size = times([as_term(unit(tuple(rest.items()), abs(c))), *powers])
        terms.append(size if c > 0 else ("-", size))
    has_powers = any(atom.head == "exp" for atom in atoms_of(p))
    return plus(sorted(terms, key=_is_subtracted)) if has_powers else as_term(p)


def _is_subtracted(term: Term) -> bool:
    return isinstance(term, tuple) and term[0] == "-"


def _replaced(term: Term, old: Term, new: Term) -> Term:
    if term == old or not isinstance(term, tuple):
        return new if term == old else term
    return (term[0], *(_replaced(arg, old, new) for arg in term[1:]))


def _forms(target: Target, x: Atom) -> Iterator[tuple[Polynomial, Polynomial]]:
    """The slack, and its quotients by positive factors, which may be monotone where it is not.

    A derivative removes a logarithm that stands alone, and a term that is constant.
    """
    slack, draft, ring = target.slack, target.draft, target.draft.ring

    def moves(atom: Atom) -> bool:
        return not names_in(x).isdisjoint(names_in(atom))

    groups = collected_by(slack, lambda atom: is_transcendental(atom) and moves(atom))
    products = {key: ring.factored(a) for key, a in groups.items()} if len(groups) > 1 else {}
    divisors: list[Monomial] = [()]
    for key in sorted(products, key=lambda key: not any(a.head == "log" for a, _ in key)):
        growth = tuple(power for power in key if power[0].head == "exp")
        for m in products[key]:
            divisors += [merged(growth, tuple(p for p in m if moves(p[0]))), growth]
    for m in sorted(slack, key=lambda m: not any(is_transcendental(a) for a, _ in m)):
        own = tuple(p for p in m if moves(p[0]) and draft.known.atom_signs(p[0]) == POSITIVE)
        divisors += [tuple(power for power in own if power[0].head != "log"), own]
    for divisor in list(dict.fromkeys(divisors))[:_MOST_FORMS]:
        if turn := draft.samples.side(unit(divisor)):
            inverse = unit(merged((), divisor, -1), turn)
            if any(atom.head == "sum" and k > 0 for atom, k in divisor) and products:
                parts = (ring.product(a, unit(key)) for key, a in products.items())
                form = collected(item for a in parts for item in ring.multiply(a, inverse).items())
            else:
                form = ring.multiply(slack, inverse)
            yield unit(divisor, turn), form
