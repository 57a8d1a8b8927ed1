"""Proof by the mean value theorem: the slack is least at one point, and is not negative there."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from boundcalc.certifier.algebra import factorised
from boundcalc.certifier.draft import (
    Attempts,
    Draft,
    Inference,
    Show,
    Target,
    atoms_of,
    collected_by,
    is_constant,
    nested_atoms,
    unit,
)
from boundcalc.certifier.lemmas import Citation
from boundcalc.certifier.limits import limits_on, solved
from boundcalc.certifier.samples import estimate
from boundcalc.certifier.splitting import by_cases
from boundcalc.checker.calculus import derivative
from boundcalc.checker.polynomials import ONE, Atom, Polynomial, add, as_term, merged
from boundcalc.checker.terms import (
    POSITIVE,
    Assertion,
    Rejected,
    Term,
    minus,
    number,
    plus,
    substituted,
    symbols,
    times,
    write,
)

_MOST_FORMS = 6
_NOISE = 1e-9


@dataclass(frozen=True)
class Section:
    """slack = scale·f(moving), with a positive scale. `f` is a term in the new symbol `t`."""

    scale: Term
    f: Term
    t: str
    moving: Term

    def at(self, value: Term) -> Term:
        return substituted(self.f, {self.t: value})


def by_mean_value(target: Target, show: Show, simplifying: bool) -> Attempts:
    """It is `simplifying` if the slope has fewer logarithms and exponentials than the slack."""
    draft, t = target.draft, target.draft.fresh()
    found: list[tuple[int, int, int, Section, Term, tuple[int, ...]]] = []
    for x in (atom for atom in nested_atoms(target.slack) if _may_move(atom)):
        limits = _limits(x, draft)
        for scale, form in _forms(target, x):
            section = Section(scale, _replaced(form, x.term, t), t, x.term)
            slope = derivative(section.f, t)
            if slope is None or slope == 0:
                continue
            with suppress(Rejected):
                rate = draft.known.normal(substituted(slope, {t: x.term}))
                left = _transcendental(rate, x)
                if (left < _transcendental(target.slack, x)) != simplifying:
                    continue
                for anchor in dict.fromkeys([*limits, *_guesses(x, rate, target)]):
                    if ways := _ways(section, anchor, rate, draft):
                        found.append((left, len(rate), len(found), section, anchor, ways))
    for *_, section, anchor, ways in sorted(found):
        yield partial(from_anchor, target, show, section, anchor, ways)


def _transcendental(p: Polynomial, x: Atom) -> int:
    return sum(a.head in ("log", "exp") and x in nested_atoms(*a.args) for a in nested_atoms(p))


def _may_move(atom: Atom) -> bool:
    return atom.head in ("symbol", "ceiling", "floor") and not is_constant(atom)


def _replaced(term: Term, old: Term, new: Term) -> Term:
    if term == old or not isinstance(term, tuple):
        return new if term == old else term
    return (term[0], *(_replaced(arg, old, new) for arg in term[1:]))


def _forms(target: Target, x: Atom) -> list[tuple[Term, Term]]:
    """The slack, and its quotients by positive factors, which may be monotone where it is not."""
    slack, draft, names = target.slack, target.draft, symbols(x.term)

    def moves(atom: Atom) -> bool:
        return not names.isdisjoint(symbols(atom.term))

    forms: list[tuple[Term, Term]] = [(1, as_term(slack))]
    # Differentiating removes a logarithm only if it stands alone.
    groups = collected_by(slack, lambda atom: atom.head == "log" and moves(atom))
    for a in (a for key, a in groups.items() if key and len(a) > 1):
        if any(map(moves, atoms_of(a))) and (turn := draft.samples.side(a)):
            scale = as_term({m: turn * c for m, c in a.items()})
            with suppress(Rejected):
                ratios = [
                    (key, draft.known.normal(("/", as_term(b), scale))) for key, b in groups.items()
                ]
                forms.append(
                    (scale, plus(times([as_term(b), as_term(unit(key))]) for key, b in ratios))
                )
            break
    for m in sorted(slack, key=lambda m: not any(a.head in ("log", "exp") for a, _ in m)):
        own = tuple(p for p in m if moves(p[0]) and draft.known.atom_signs(p[0]) == POSITIVE)
        for part in (tuple(power for power in own if power[0].head != "log"), own):
            quotient = {merged(n, part, -1): c for n, c in slack.items()}
            forms.append((as_term(unit(part)), as_term(quotient)))
    return list(dict.fromkeys(forms))[:_MOST_FORMS]


def _limits(x: Atom, draft: Draft) -> list[Term]:
    if x.head != "symbol":
        low = x.args[0] if x.head == "ceiling" else add(x.args[0], ONE, -1)
        return [as_term(low), as_term(add(low, ONE))]
    return [as_term(p) for turn in (-1, 1) for p in limits_on(x, 1, draft, turn)]


def _guesses(x: Atom, rate: Polynomial, target: Target) -> Iterator[Term]:
    """Where else the slack may be least: where its slope vanishes, or at a plain value."""
    draft = target.draft
    if x.head != "symbol":
        return
    yield from (0, 1)
    yield from (y.term for y in nested_atoms(target.slack) if y.head == "symbol" and y != x)
    for top in (
        a.args[0] for m in draft.ring.factored(rate) for a, k in m if a.head == "sum" and k > 0
    ):
        for p, _ in (factorised(top) or (0, [(top, 1)]))[1]:
            for atom in (a for a in atoms_of(p) if x in (a, *nested_atoms(*a.args))):
                for value, k, _ in solved(Assertion(as_term(p), "==", 0), atom, draft):
                    with suppress(Rejected):
                        root = (
                            as_term(value)
                            if k == 1
                            else ("**", as_term(value), ("/", 1, number(k)))
                        )
                        yield from _inverted(atom, root, x, draft)


def _inverted(atom: Atom, value: Term, x: Atom, draft: Draft) -> Iterator[Term]:
    """The values of x at which the atom has this one."""
    if atom == x:
        if x.term not in symbols(value):
            yield as_term(draft.known.normal(value))
    elif atom.head in ("log", "exp", "sum"):
        inner = {"log": ("exp", value), "exp": ("log", value)}.get(atom.head, value)
        equation = Assertion(as_term(atom.args[0]), "==", inner)
        for part in atoms_of(atom.args[0]):
            for found, k, _ in solved(equation, part, draft):
                yield from _inverted(part, as_term(found), x, draft) if k == 1 else ()


def _ways(section: Section, anchor: Term, rate: Polynomial, draft: Draft) -> tuple[int, ...]:
    """The sides of the anchor on which the samples lie, unless they speak against it."""
    samples, start, ways = draft.samples, section.at(anchor), set()
    draft.ring.spend(len(rate) * 20)
    terms = start[1:] if isinstance(start, tuple) and start[0] == "+" else (start,)
    valued = False
    for point, margin in zip(
        samples.points, samples.margins(rate) or [0] * len(samples.points), strict=True
    ):
        x, a = estimate(section.moving, point), estimate(anchor, point)
        way = (x - a > _NOISE * abs(a)) - (x - a < -_NOISE * abs(a))
        if way * margin < -_NOISE:
            return ()
        ways.add(way)
    for point in samples.points:
        parts = [estimate(term, point) for term in terms]
        if sum(parts) < -_NOISE * (sum(map(abs, parts)) + 1e-6):
            return ()
        valued |= not math.isnan(sum(parts))
    return tuple(sorted(ways - {0})) if valued else () if samples.points else (-1, 1)


def from_anchor(
    target: Target, show: Show, section: Section, anchor: Term, ways: tuple[int, ...]
) -> Inference:
    draft = target.draft
    if isinstance(section.moving, tuple):
        for side in ("above", "below"):
            draft = Citation(f"{section.moving[0]} from {side}", {"u": section.moving[1]}).cited(
                draft
            )
    draft = show(draft, Assertion(anchor, "==", anchor))  # It has a value.
    signs = draft.known.signs(minus(section.moving, anchor))
    if len(ways) == 1 or not signs >= {-1, 1}:
        way = ways[0] if signs >= {-1, 1} else 1 if 1 in signs else -1
        return _along(target, draft, show, section, anchor, way)

    def on_one_side(case: Draft, claim: Assertion) -> Draft:
        if claim != target.claim or case.known.is_empty:
            return show(case, claim)
        way = 1 if 1 in case.known.signs(minus(section.moving, anchor)) else -1
        return case.having(_along(target, case.opened(), show, section, anchor, way))

    return by_cases(draft, target.claim, on_one_side, section.moving, anchor)


def _along(
    target: Target, draft: Draft, show: Show, section: Section, anchor: Term, way: int
) -> Inference:
    """From the anchor, which lies below the moving term if `way` is 1, and else above it."""
    low, high = (anchor, section.moving)[::way]
    start, end = section.at(anchor), section.at(section.moving)
    draft = show(show(draft, Assertion(section.scale, ">", 0)), Assertion(low, "<=", high))
    draft = show(draft, Assertion(start, "==", start))
    is_steep = target.strict and not draft.known.shows(Assertion(start, ">", 0))
    is_steep = is_steep and 1 not in draft.samples.signs(draft.known.normal(start))
    if is_steep:
        draft = show(draft, Assertion(low, "<", high))
    where = Assertion(low, "<", section.t), Assertion(section.t, "<", high)
    slope = derivative(section.f, section.t)
    assert slope is not None
    op = (">" if way == 1 else "<") + "=" * (not is_steep)
    inside = show(draft.supposing(*where), Assertion(section.f, "==", section.f))
    step = show(inside, Assertion(slope, op, 0)).as_step(Assertion(slope, op, 0), *where)
    rise = Assertion(start, "<" if is_steep else "<=", end)
    rising = (
        draft.opened().having(step).closed(rise, "mean value", function=write(section.f), slope=op)
    )
    draft = show(draft, Assertion(start, ">" if target.strict and not is_steep else ">=", 0))
    terms = [write(times([section.scale, term])) for term in (rise.difference[0], start)]
    return draft.having(rising).closed(target.claim, "sum", terms=terms)
