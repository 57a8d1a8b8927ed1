"""Steps that get at what stands inside a root, a logarithm, an exponential or a rounding."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, permutations, product

from boundcalc.certifier.algebra import by_pieces
from boundcalc.certifier.draft import (
    Attempts,
    Draft,
    Inference,
    Show,
    Target,
    atoms_of,
    collected_by,
    is_constant,
    is_exponential,
    is_transcendental,
    nested_atoms,
    not_negative,
    power_step,
    sides_of,
    unit,
    written,
)
from boundcalc.certifier.lemmas import Citation, bounds_on, tangents, with_conditions
from boundcalc.certifier.splitting import by_cases
from boundcalc.checker.lemmas import LEMMAS
from boundcalc.checker.polynomials import Polynomial, add, as_term, merged, rational, scaled
from boundcalc.checker.terms import (
    Assertion,
    Rejected,
    Term,
    minus,
    number,
    symbols,
    times,
    unfolded,
    write,
)

_HIGHEST_ROOT = 6
_LARGEST_WEIGHT = 12  # Of one logarithm against another.


def _by_monotonicity(target: Target, show: Show, lemma: str, at: dict[str, Term]) -> Inference:
    """The lemma's conclusion is the claim, at sight."""
    draft = with_conditions(Citation(lemma, at), target.draft, show, target.strict)
    return draft.closed(target.claim, "lemma", lemma=lemma, at=written(at))


def by_same_function(target: Target, show: Show) -> Attempts:
    """Both sides, as they stand, apply one increasing function."""
    left, op, right = target.claim
    match (unfolded(left), unfolded(right))[:: 1 if op[0] == "<" else -1]:
        case ("**", u, k), ("**", v, j) if k == j:
            yield partial(
                _by_monotonicity, target, show, "powers increase", {"u": u, "v": v, "k": k}
            )
        case (f, u), (g, v) if f == g and f"{f} increases" in LEMMAS:
            yield partial(_by_monotonicity, target, show, f"{f} increases", {"u": u, "v": v})


def by_powers(target: Target, show: Show) -> Attempts:
    """Isolate a root and raise both sides: u ≤ v follows from uᵏ ≤ vᵏ and v ≥ 0."""
    slack, draft = target.slack, target.draft
    atoms = [atom for atom in atoms_of(slack) if not is_constant(atom)] or atoms_of(slack)
    steps = {atom: power_step(slack, atom) for atom in atoms}
    roots = [a for a, k in steps.items() if k < 1 and (a.head == "sum" or len(slack) == 2)]
    splits = [(sides_of(slack), math.lcm(*(steps[a].denominator for a in roots)))] * bool(roots)
    for atom in (atom for atom in roots if len(slack) > 2 or atom.head == "sum"):
        part = {m: c for m, c in slack.items() if dict(m).get(atom, 0).denominator > 1}
        rest, degree = add(slack, part, -1), steps[atom].denominator
        if draft.samples.side(part) == 1:
            splits.append(((scaled(rest, -1), part), degree))
        else:
            splits.append(((scaled(part, -1), rest), degree))
    for i, ((u, v), k) in enumerate(splits):
        if k > _HIGHEST_ROOT or ((u, v), k) in splits[:i]:
            continue
        at = {"u": as_term(u), "v": as_term(v), "k": k}
        raised = draft.known.normal(("+", ("**", at["v"], k), ("-", ("**", at["u"], k))))
        if _root_count(raised) >= _root_count(slack) > 0:
            continue
        if not draft.samples.signs(v) & {-1} and -1 not in draft.samples.signs(raised):
            yield partial(_by_monotonicity, target, show, "roots increase", at)
        elif draft.samples.side(u) is None:
            yield partial(by_cases, draft, target.claim, show, at["u"], 0)


def _root_count(p: Polynomial) -> int:
    roots = {tuple(a for a, k in m if a.head == "sum" and k.denominator > 1) for m in p}
    return len(roots - {()})


def by_logarithms(target: Target, show: Show) -> Attempts:
    """Compare the logarithms of the sides, if that undoes an exponential or a high power."""
    slack, samples = target.slack, target.draft.samples
    splits = [sides_of(slack)] if min(map(len, sides_of(slack))) == 1 else []
    groups = _exponentials(slack)
    if len(groups) == 2:
        first, second = groups
        splits = [(scaled(first, -1), second), (scaled(second, -1), first), *splits]
    elif len(groups) == 1 and not any(
        k.numerator > 4 or k.denominator > 4 for m in slack for _, k in m
    ):
        return
    for i, (u, v) in enumerate(splits):
        if (u, v) not in splits[:i] and samples.signs(u) == {1}:
            yield partial(by_taking_logarithms, target, show, as_term(u), as_term(v))


def by_two_exponentials(target: Target, show: Show) -> Attempts:
    """a·eᵘ ≤ b·eᵛ says the same as log a + u ≤ log b + v, unless a or b can vanish."""
    groups = _exponentials(target.slack)
    outer = {atom.head for atom in atoms_of(target.slack) if is_transcendental(atom)}
    has_powers = any(atom.head == "log" for atom in nested_atoms(target.slack))
    if len(groups) == 2 and has_powers and outer == {"exp"}:
        for u, v in permutations(groups):
            if target.draft.samples.signs(u) == {-1}:
                yield partial(
                    by_taking_logarithms, target, show, as_term(scaled(u, -1)), as_term(v)
                )


def by_larger_power(target: Target, show: Show) -> Attempts:
    """Of two powers on the greater side, the larger may be enough."""
    samples, groups = target.draft.samples, _exponentials(target.slack)
    added = [p for p in groups if samples.signs(p) == {1}]
    if (len(groups), len(added)) != (3, 2):
        return
    rests = [add(target.slack, p, -1) for p in added]
    for p, rest in zip(added, rests, strict=True):
        if -1 not in samples.signs(rest):
            yield partial(by_pieces, target, show, [(1, p), (1, rest)])
            return
    first, second = (symbols(as_term(p)) for p in added)
    is_covered = not any(best < -1e-9 for best in map(max, *map(samples.margins, rests)))
    if is_covered and len(first ^ second) == 2:
        x, y = sorted(first ^ second)
        if target.draft.known.signs(minus(x, y)) >= {-1, 1}:
            yield partial(by_cases, target.draft, target.claim, show, x, y)


def _exponentials(p: Polynomial) -> list[Polynomial]:
    """The parts of p that have their exponentials in common."""
    groups = collected_by(p, is_exponential)
    return [{merged(m, key): c for m, c in a.items()} for key, a in groups.items()]


def by_taking_logarithms(target: Target, show: Show, u: Term, v: Term) -> Inference:
    draft = show(show(target.draft, Assertion(u, ">", 0)), Assertion(v, ">", 0))
    at: dict[str, Term] = {"u": ("log", u), "v": ("log", v)}
    gap = draft.known.normal(minus(at["v"], at["u"]))
    draft = show(draft, not_negative(gap, target.strict))
    return _by_monotonicity(Target(target.claim, target.slack, draft), show, "exp increases", at)


def logarithms(p: Polynomial) -> Iterator[tuple[Polynomial, Term, Term]]:
    """(a, u, v) for parts a·log(v/u) of p, gathered from logarithms with like coefficients."""
    found: list[tuple[Polynomial, list[tuple[Term, Fraction]]]] = []
    groups = collected_by(p, lambda atom: atom.head == "log")
    for key, a in sorted(groups.items(), key=lambda item: all(is_constant(a) for a, _ in item[0])):
        if len(key) != 1 or key[0][1] != 1:
            continue
        term, lead = as_term(key[0][0].args[0]), min(a)
        for b, powers in found:
            if lead in b and a == scaled(b, k := a[lead] / b[lead]):
                powers.append((term, k))
                break
        else:
            found += [] if is_constant(key[0][0]) else [(a, [(term, Fraction(1))])]
    for a, powers in found:
        least = min(abs(k) for _, k in powers)
        powers = [(term, k / least) for term, k in powers]
        if all(max(abs(k.numerator), k.denominator) <= _LARGEST_WEIGHT for _, k in powers):
            u, v = (times(_raised(t, way * k) for t, k in powers if way * k > 0) for way in (-1, 1))
            yield scaled(a, least), u, v


def _raised(term: Term, k: Fraction) -> Term:
    return term if k == 1 else ("**", term, number(k))


def by_undoing_logarithms(target: Target, show: Show, is_all: bool) -> Attempts:
    """c·log(v/u) + b ≥ 0 follows from u ≤ v·exp(b/c). The logarithms are all if b is constant."""
    known = target.draft.known
    for a, u, v in logarithms(target.slack):
        if c := rational(a):
            u, v = (u, v) if c > 0 else (v, u)
            b = add(scaled(target.slack, 1 / abs(c)), known.normal(("log", ("/", v, u))), -1)
            if all(map(is_constant, atoms_of(b))) == is_all and (is_all or len(b) == 1):
                low, high = (as_term(known.normal(("exp", as_term(q)))) for q in sides_of(b))
                at = {"u": times([u, low]), "v": times([v, high])}
                yield partial(_by_monotonicity, target, show, "log increases", at)


def by_bounding(target: Target, show: Show, at_sight: bool = False) -> Attempts:
    """Put a bound from a lemma in the place of a function. What is left may hold `at_sight`."""
    draft, slack = target.draft, target.slack
    for a, term in _functions(slack, draft):
        if turn := draft.samples.side(a):
            for citation, weight in chain(bounds_on(term, -turn, draft), tangents(term, a, target)):
                scale = scaled(a, turn * weight)
                with suppress(Rejected):
                    gap = draft.known.normal(citation.holds.difference[0])
                    rest = add(slack, draft.ring.multiply(scale, gap), -1)
                    if -1 not in draft.samples.signs(rest) and (
                        not at_sight or draft.side(rest) == 1
                    ):
                        yield partial(by_citing, target, show, [(scale, citation)], rest)


def _functions(p: Polynomial, draft: Draft) -> list[tuple[Polynomial, Term]]:
    """Parts a·f(u) of p, as (a, f(u))."""
    found: list[tuple[Polynomial, Term]] = []
    alike = collected_by(p, lambda atom: atom.head != "log")  # Beside the same monomial.
    for part in (p, *({merged(m, key): c for m, c in q.items()} for key, q in alike.items())):
        found += [(a, ("log", v if u == 1 else ("/", v, u))) for a, u, v in logarithms(part)]
    for atom in (atom for atom in atoms_of(p) if not is_constant(atom)):
        if atom.head in ("log", "ceiling", "floor"):
            found.append((collected_by(p, atom.__eq__).get(((atom, 1),), {}), atom.term))
    # a·eᵘ is also a·eᵛ·eᵘ⁻ᵛ, which gives the tangent at v.
    groups = collected_by(p, lambda atom: atom.head == "exp")
    for key, base in product(groups, dict.fromkeys([(), *groups]) if len(groups) < 4 else [()]):
        rest = merged(key, base, -1)
        if key and not all(is_constant(atom) for atom, _ in rest):
            inner = as_term(draft.known.normal(("log", as_term(unit(rest)))))
            found.append((draft.ring.product(groups[key], unit(base)), ("exp", inner)))
    return [part for i, part in enumerate(found) if part[0] and part not in found[:i]]


def by_citing(
    target: Target, show: Show, cited: Sequence[tuple[Polynomial, Citation]], rest: Polynomial
) -> Inference:
    """slack = Σ scale·(the slack of a lemma) + rest"""
    failure = Rejected("neither the lemma nor the rest is strict")
    for is_strict in (False, True) if target.strict else (False,):
        try:
            draft = show(target.draft, not_negative(rest, target.strict and not is_strict))
            terms = [as_term(rest)] * bool(rest)
            for scale, citation in cited:
                draft = show(draft, not_negative(scale, is_strict))
                draft = _cited(citation, draft, show, is_strict)
                terms.append(times([as_term(scale), citation.holds.difference[0]]))
            return draft.closed(target.claim, "sum", terms=list(map(write, terms)))
        except Rejected as fault:
            failure = fault
    raise failure


def _cited(citation: Citation, draft: Draft, show: Show, is_strict: bool) -> Draft:
    return citation.cited(with_conditions(citation, draft, show, is_strict))
