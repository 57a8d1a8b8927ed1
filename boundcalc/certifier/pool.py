"""The facts that linear programming may combine: those given, and what lemmas make of them."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations

from boundcalc.certifier.draft import (
    Attempts,
    Show,
    Target,
    atoms_of,
    is_constant,
    not_negative,
    power_step,
)
from boundcalc.certifier.lemmas import Citation
from boundcalc.certifier.multipliers import Summand, by_multipliers, rational_bounds
from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import Atom, add, as_term, scaled, single
from boundcalc.checker.rules import instance
from boundcalc.checker.terms import Assertion, Rejected, Term, number, symbols, times

_MOST_GIVEN = 24


def given_facts(target: Target) -> list[Assertion]:
    """Those that are linked to the claim by their symbols, the latest first."""
    names, found = symbols(target.claim.difference[0]), dict[Assertion, None]()
    for _ in range(3):
        for fact in reversed(target.draft.given):
            own = symbols(fact.difference[0])
            if fact not in found and (not own or own & names or not names):
                found[fact] = None
        names |= symbols(*(fact.difference[0] for fact in found))
    return list(found)[:_MOST_GIVEN]


def by_facts(target: Target, _: Show, rounds: int) -> Attempts:
    """The given facts alone come first, since they give the plainest proofs."""
    given = summands(target, with_lemmas=False)
    if rounds == 1:
        yield partial(by_multipliers, target, given, rounds)
    with suppress(Rejected):
        facts = summands(target, with_lemmas=True)
        if rounds > 1 or len(facts) > len(given):
            yield partial(by_multipliers, target, facts, rounds)


def summands(target: Target, with_lemmas: bool) -> list[Summand]:
    known, given = target.draft.known, given_facts(target)
    found = [each for fact in given for each in Summand.of(fact, known)]
    atoms = [a for a in atoms_of(target.slack, *(s.value for s in found)) if not is_constant(a)]
    if with_lemmas:
        chains = [chain for atom in atoms for chain in _definitions(atom, known)]
        chains += [[citation] for fact in given for citation in _consequences(fact, target)]
        for *first, last in chains:
            with suppress(Rejected):
                inside = known.assuming(*(citation.holds for citation in first))
                found += Summand.of(instance(last.lemma, last.at, inside), known, *first, last)
    for atom in atoms if with_lemmas else ():
        power = as_term(single(atom, power_step(target.slack, atom)))
        found += [s for fact in rational_bounds(power, known, 4) for s in Summand.of(fact, known)]
    unique = {(tuple(sorted(s.value.items())), s.is_strict): s for s in reversed(found)}
    return list(unique.values())[::-1]


def _definitions(atom: Atom, known: Context) -> Iterator[list[Citation]]:
    """Each list ends in a lemma whose condition the ones before it give."""
    args = list(map(as_term, atom.args))
    if atom.head in ("ceiling", "floor"):
        ways = ("above", "below") if atom.head == "ceiling" else ("below", "above")
        strict, weak = (Citation(f"{atom.head} from {way}", {"u": args[0]}) for way in ways)
        yield from ([strict], [weak])
        scale = math.lcm(*(c.denominator for c in atom.args[0].values()))
        u, v = (as_term(known.normal(times([scale, side]))) for side in strict.holds[::2])
        if known.is_whole(u) and known.is_whole(v):
            yield [strict, Citation("whole numbers", {"u": u, "v": v})]
        yield [Citation("whole numbers", {"u": 0, "v": atom.term})]
    elif atom.head == "exp":
        for u, v in permutations([0, *args]):
            yield [Citation("exp increases", {"u": u, "v": v})]
    elif atom.head == "Abs":
        yield from ([Citation("absolute value", {"u": u})] for u in (args[0], ("-", args[0])))
    elif atom.head in ("Min", "Max"):
        for i, u in enumerate(args):
            others = args[:i] + args[i + 1 :]
            at = {"u": u, "v": (atom.head, *others) if others[1:] else others[0]}
            yield [Citation("minimum" if atom.head == "Min" else "maximum", at)]


def _consequences(fact: Assertion, target: Target) -> Iterator[Citation]:
    """An increasing function on both sides, where that brings atoms of the goal in."""
    known, wanted = target.draft.known, set(atoms_of(target.slack))
    if fact.op in ("==", "!="):
        return
    p = known.normal(fact.difference[0])
    own = set(atoms_of(p))
    for root in sorted(own & wanted) if len(p) > 2 else ():
        part = {m: c for m, c in p.items() if root in dict(m)}
        if len(part) == 1 and (k := power_step(target.slack, root) / power_step(p, root)) > 1:
            turn, rest = target.draft.side(part), add(p, part, -1)
            low, high = (scaled(rest, -1), part) if turn == 1 else (scaled(part, -1), rest)
            sides = {"u": as_term(low), "v": as_term(high)}
            yield Citation("powers increase", {**sides, "k": number(k)})
    forms = [fact, not_negative(p)]
    pairs = dict.fromkeys((f.left, f.right) if f.op[0] == "<" else (f.right, f.left) for f in forms)
    for u, v in pairs:
        at: dict[str, Term] = {"u": u, "v": v}
        if fact.op in ("<", ">") and known.is_whole(u) and known.is_whole(v):
            yield Citation("whole numbers", at)
        for head in ("log", "exp", "ceiling", "floor"):
            if head in {a.head for a in wanted} or (head, "log") in {("exp", a.head) for a in own}:
                with suppress(Rejected):
                    made = atoms_of(known.normal((head, u)), known.normal((head, v)))
                    if any(a in wanted - own and not is_constant(a) for a in made):
                        yield Citation(f"{head} increases", at)
        if head_logs := [a for a in own if a.head == "exp"]:
            with suppress(Rejected):
                if wanted & set(atoms_of(*(a.args[0] for a in head_logs))):
                    yield Citation("log increases", at)
        if len(p) == 2:
            given = dict(power for m in p for power in m)
            powers = {Fraction(k) / given[a] for m in target.slack for a, k in m if a in given}
            for k in sorted({abs(k) for k in powers} - {1, 2})[:3]:
                yield Citation("powers increase", {**at, "k": number(k)})
