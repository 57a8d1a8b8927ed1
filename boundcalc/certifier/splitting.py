"""Proof by cases, and by putting in the value that an equation gives to a symbol."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from boundcalc.certifier.draft import (
    Attempts,
    Draft,
    Inference,
    Show,
    Target,
    atoms_of,
    holds_functions,
    is_transcendental,
    nested_atoms,
)
from boundcalc.certifier.limits import solved
from boundcalc.certifier.multipliers import by_multipliers
from boundcalc.certifier.pool import summands
from boundcalc.checker.polynomials import Atom, as_term, lone_atom, scaled
from boundcalc.checker.terms import (
    POSITIVE,
    ZERO,
    Assertion,
    Rejected,
    Term,
    minus,
    subterms,
    symbols,
)

NEGATIONS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def by_cases(
    draft: Draft, claim: Assertion, show: Show, a: Term, b: Term, ops: Sequence[str] = ("<=", ">=")
) -> Inference:
    draft = show(draft, Assertion(("+", a, b), "==", ("+", a, b)))  # Both have values.
    for op in ops:
        case = Assertion(a, op, b)
        draft = draft.having(show(draft.supposing(case), claim).as_step(claim, case))
    return draft.closed(claim, "cases")


def by_corners(target: Target, show: Show) -> Attempts:
    """Split on which argument of a minimum or a maximum counts, or on the sign inside |·|."""
    for atom in sorted(nested_atoms(target.slack), key=holds_functions):
        if atom.head in ("Min", "Max", "Abs"):
            a, b, *_ = *map(as_term, atom.args), 0
            if (seen := target.draft.samples.signs(target.draft.known.normal(minus(a, b)))) != {
                -1,
                1,
            }:
                order = Assertion(a, "<=" if -1 in seen else ">=", b)
                yield partial(_knowing_first, target, show, order)
            yield partial(by_cases, target.draft, target.claim, show, a, b)
            return


def by_bounded_sizes(target: Target, show: Show) -> Attempts:
    """An assumption |u| ≤ v is two: u ≤ v and −u ≤ v."""
    draft = target.draft
    for fact in draft.statement.assume if target.claim == draft.statement.claim else ():
        sizes = [part for part in subterms(fact.difference[0]) if _is_size(part)]
        for atom in (a for a in atoms_of(*map(draft.hoping, sizes)) if a.head == "Abs"):
            for value, k, way in solved(fact, atom, draft):
                for u in (atom.args[0], scaled(atom.args[0], -1)) if k == way == 1 else ():
                    limit = Assertion(as_term(u), "<" + "=" * ("=" in fact.op), as_term(value))
                    if not draft.known.shows(limit):
                        gap = Target(limit, draft.known.normal(limit.difference[0]), draft.opened())
                        with suppress(Rejected):
                            draft = draft.having(by_multipliers(gap, summands(gap, True), 1))
    if draft is not target.draft:
        yield lambda: show(draft, target.claim).as_step(target.claim)


def _is_size(term: Term) -> bool:
    return isinstance(term, tuple) and term[0] == "Abs"


def by_zero_base(target: Target, show: Show) -> Attempts:
    """A power with a symbolic exponent has a logarithm only where its base is not 0."""
    for atom in nested_atoms(target.slack):
        if atom.head == "**" and (size := lone_atom(atom.args[0])) and size.head == "Abs":
            inner = as_term(size.args[0])
            yield partial(by_cases, target.draft, target.claim, show, inner, 0, ("<", "==", ">"))
            return
        if atom.head == "**":
            yield partial(_knowing_first, target, show, Assertion(as_term(atom.args[0]), ">", 0))
            yield partial(
                by_cases, target.draft, target.claim, show, as_term(atom.args[0]), 0, (">", "==")
            )
            return


def _knowing_first(target: Target, show: Show, fact: Assertion) -> Inference:
    return show(show(target.draft, fact), target.claim).as_step(target.claim)


def by_contradiction(target: Target, show: Show) -> Attempts:
    """Where the claim fails, the facts are seen to contradict each other."""
    draft, claim = target.draft, target.claim

    def refuting(case: Draft, wanted: Assertion) -> Draft:
        if wanted != claim or case.known.shows(claim):
            return show(case, wanted)
        absurd = Target(Assertion(0, "<", 0), {}, case.opened())
        return case.having(by_multipliers(absurd, summands(absurd, with_lemmas=True), 1))

    if draft.given:
        ops = claim.op, NEGATIONS[claim.op]
        yield partial(by_cases, draft, claim, refuting, claim.left, claim.right, ops)


def by_contraposition(target: Target, show: Show) -> Attempts:
    """Where the claim fails, so does an assumption that holds a logarithm or an exponential."""
    draft, claim = target.draft, target.claim
    if claim != draft.statement.claim:
        return
    for fact in draft.statement.assume:
        with suppress(Rejected):
            atoms = nested_atoms(draft.known.normal(fact.difference[0]))
            if fact.op not in ("==", "!=") and any(map(is_transcendental, atoms)):
                ops, refuting = (claim.op, NEGATIONS[claim.op]), partial(_refuting, fact, show)
                yield partial(by_cases, draft, claim, refuting, claim.left, claim.right, ops)


def _refuting(fact: Assertion, show: Show, case: Draft, claim: Assertion) -> Draft:
    if claim != case.statement.claim or case.known.shows(claim):
        return show(case, claim)
    denial = Assertion(fact.difference[0], "<=" if fact.op in ("<", ">") else "<", 0)
    return show(case.forgetting(fact), denial)


def by_faces(draft: Draft, claim: Assertion, show: Show) -> Attempts:
    """A nonnegative symbol is positive or 0."""
    for x in sorted(symbols(claim.difference[0], *(fact.difference[0] for fact in draft.given))):
        is_open = draft.known.signs(x) not in (POSITIVE, ZERO)
        if draft.statement.domains.get(x) == "nonnegative" and is_open:
            yield partial(by_cases, draft, claim, show, x, 0, (">", "=="))
            return


def by_substitution(target: Target, show: Show) -> Attempts:
    return by_equation(target.draft, target.claim, show)


def by_equation(draft: Draft, claim: Assertion, show: Show, only_cases: bool = False) -> Attempts:
    for equation in _equations(draft, claim, only_cases):
        yield partial(_by_substitution, draft, claim, show, equation)
        return


def _equations(draft: Draft, claim: Assertion, only_cases: bool) -> Iterator[Assertion]:
    """Each gives a value to a symbol of the claim. Those of the cases come first."""
    names = symbols(claim.difference[0])
    for fact in draft.samples.hypotheses:
        if fact.op == "==" and fact.left in names and fact.left not in symbols(fact.right):
            yield fact
    for x in () if only_cases else sorted(names, key=lambda x: (x in draft.known.integers, x)):
        for fact in (fact for fact in draft.given if fact.op == "=="):
            for value, k, _ in solved(fact, Atom.of(x), draft):
                if k == 1:
                    yield Assertion(x, "==", as_term(value))
                else:
                    yield Assertion(x, "==", ("**", as_term(value), as_term({(): 1 / Fraction(k)})))


def _by_substitution(draft: Draft, claim: Assertion, show: Show, equation: Assertion) -> Inference:
    assert isinstance(equation.left, str)
    draft, placed = show(draft, equation), claim.at({equation.left: equation.right})
    step = show(draft.supposing(equation), placed).as_step(placed)
    return draft.having(replace(step, where=(equation,))).closed(claim, "substitution")
