"""A proof as it is being written. Each step is put to the checker's rule as soon as it is made."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from boundcalc.certifier.samples import Samples
from boundcalc.checker.context import Context, Unmet
from boundcalc.checker.polynomials import Atom, Monomial, Polynomial, Ring, as_term
from boundcalc.checker.rules import RULES, Supposition
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import ANY, Assertion, Term, symbols, write


@dataclass(frozen=True)
class Inference:
    """A step of a certificate, and what is `known` after it."""

    claim: Assertion
    rule: str
    data: Mapping[str, Any]
    premises: tuple["Inference", ...]
    known: Context
    where: tuple[Assertion, ...] = ()


@dataclass(frozen=True)
class Draft:
    """A step with its `premises` so far. `given` are the facts that are worth combining."""

    statement: Proposition
    known: Context
    given: tuple[Assertion, ...]
    samples: Samples
    premises: tuple[Inference, ...] = ()

    @classmethod
    def of(cls, statement: Proposition, ring: Ring) -> "Draft":
        known = statement.context(ring)
        ops = {"positive": ">", "nonnegative": ">="}
        signs = [Assertion(x, ops[d], 0) for x, d in statement.domains.items() if d in ops]
        given = tuple(fact for fact in statement.assume if fact.difference[0] in known.facts)
        return cls(statement, known, given, Samples((*signs, *statement.assume), known))

    @property
    def ring(self) -> Ring:
        return self.known.ring

    def opened(self) -> "Draft":
        """A draft for the next premise."""
        return replace(self, premises=())

    def having(self, step: Inference) -> "Draft":
        """With one more premise."""
        if step.where:
            return replace(self, premises=(*self.premises, step))
        given = (*self.given, step.claim)
        return replace(self, known=step.known, given=given, premises=(*self.premises, step))

    def noting(self, fact: Assertion) -> "Draft":
        """With a fact that the proof of an earlier premise has left behind."""
        is_new = fact not in self.given and fact.difference[0] in self.known.facts
        return replace(self, given=(*self.given, fact)) if is_new else self

    def forgetting(self, fact: Assertion) -> "Draft":
        """With samples at which this assumption may fail. It stays known, but guides nothing."""
        hypotheses = tuple(each for each in self.samples.hypotheses if each != fact)
        given = tuple(each for each in self.given if each != fact)
        return replace(self, given=given, samples=Samples(hypotheses, self.known))

    def supposing(self, *where: Assertion) -> "Draft":
        """A draft for a premise that holds under these hypotheses."""
        known, given = self.known, self.given
        for fact in where:
            known = self.statement.supposing(known, fact)
            if fact.op == "==" and isinstance(fact.left, str):
                given = tuple(each.at({fact.left: fact.right}) for each in given)
                given += tuple(
                    each.at({fact.left: fact.right})
                    for each in self.samples.hypotheses
                    if each.left == fact.left and each.right == 0
                )
            else:
                given += (fact,)
        kept = tuple(fact for fact in given if fact.difference[0] in known.facts)
        return Draft(self.statement, known, kept, self.samples.supposing(where, known))

    def closed(self, claim: Assertion, rule: str, **data: Any) -> Inference:
        """The step that concludes `claim` from the premises. Raises Rejected if it does not."""
        if not self.known.is_empty:
            cases = [Supposition(step.where, step.known) for step in self.premises if step.where]
            RULES[rule](claim, data, self.known, cases)
        return self.vouched(claim, rule, **data)

    def vouched(self, claim: Assertion, rule: str, **data: Any) -> Inference:
        """The same step, not put to its rule until the whole proof is replayed."""
        return Inference(claim, rule, data, self.premises, self.known.assuming(claim))

    def hoping(self, term: Term) -> Polynomial:
        """The normal form of the term where it has a value. A proof must still show that it has."""
        try:
            return self.known.normal(term)
        except Unmet:
            return self.known.knowing(term, ANY).normal(term)

    def side(self, p: Polynomial) -> int:
        """1 or -1 if `p` is seen to keep that sign or to be 0, else 0."""
        signs = self.known.polynomial_signs(p)
        return 1 if -1 not in signs else -1 if 1 not in signs else 0

    def as_step(self, claim: Assertion, *where: Assertion) -> Inference:
        """One step for all the premises, after which `claim` is seen to hold."""
        if self.premises and (last := self.premises[-1]).claim == claim and not last.where:
            step = replace(last, premises=(*self.premises[:-1], *last.premises))
        else:
            step = self.closed(claim, "signs")
        return replace(step, where=where)

    def fresh(self) -> str:
        taken = symbols(*self.known.facts) | self.known.integers
        names = (x + str(k or "") for k in range(len(taken) + 1) for x in "tsuvw")
        return next(name for name in names if name not in taken)


@dataclass(frozen=True, eq=False)
class Target:
    """A claim to be shown in a draft of its own, and the normal form of its difference."""

    claim: Assertion
    slack: Polynomial
    draft: Draft

    @property
    def strict(self) -> bool:
        return self.claim.op in ("<", ">")


# It returns the draft with the premises after which the claim is seen to hold, or raises Rejected.
Show = Callable[[Draft, Assertion], Draft]
# Each attempt returns the step that concludes the target's claim, or raises Rejected.
Attempts = Iterator[Callable[[], Inference]]


def sides_of(p: Polynomial) -> tuple[Polynomial, Polynomial]:
    """The subtracted terms and the added ones."""
    return {m: -c for m, c in p.items() if c < 0}, {m: c for m, c in p.items() if c > 0}


def not_negative(p: Polynomial, strict: bool = False) -> Assertion:
    """p ≥ 0, with the subtracted terms on the left."""
    left, right = sides_of(p)
    if left.keys() <= {()} and right.keys() - {()}:
        return Assertion(as_term(right), ">" if strict else ">=", as_term(left))
    return Assertion(as_term(left), "<" if strict else "<=", as_term(right))


def collected_by(p: Polynomial, is_key: Callable[[Atom], bool]) -> dict[Monomial, Polynomial]:
    """p as Σ key·coefficient, where the keys hold just the atoms of one kind."""
    found: dict[Monomial, Polynomial] = {}
    for m, c in p.items():
        key = tuple(power for power in m if is_key(power[0]))
        found.setdefault(key, {})[tuple(power for power in m if not is_key(power[0]))] = c
    return found


def atoms_of(*polynomials: Polynomial) -> list[Atom]:
    return sorted({atom for p in polynomials for m in p for atom, _ in m})


def nested_atoms(*polynomials: Polynomial) -> list[Atom]:
    """The atoms at every depth, the inner ones first."""
    outer = atoms_of(*polynomials)
    inner = [each for atom in outer for each in nested_atoms(*atom.args)]
    return list(dict.fromkeys([*inner, *outer]))


@lru_cache(maxsize=4096)
def names_in(atom: Atom) -> frozenset[str]:
    return frozenset(symbols(atom.term))


def is_constant(atom: Atom) -> bool:
    return not names_in(atom)


def is_exponential(atom: Atom) -> bool:
    return atom.head == "exp" and not is_constant(atom)


def holds_functions(atom: Atom) -> bool:
    return any(map(is_transcendental, nested_atoms(*atom.args)))


def is_transcendental(atom: Atom) -> bool:
    return atom.head in ("log", "exp", "**") and not is_constant(atom)


def power_step(p: Polynomial, atom: Atom) -> Fraction:
    """The largest 1/d of which each exponent of the atom is a multiple."""
    return Fraction(1, math.lcm(*(k.denominator for m in p for a, k in m if a == atom)))


def unit(m: Monomial, c: Fraction | int = 1) -> Polynomial:
    return {m: Fraction(c)}


def written(terms: Mapping[str, Term]) -> dict[str, str]:
    return {name: write(term) for name, term in terms.items()}
