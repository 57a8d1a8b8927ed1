"""Proof by derivatives: the slack is least at an anchor or an end, and is not negative there."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise, product

from boundcalc.certifier.draft import (
    Attempts,
    Draft,
    Inference,
    Show,
    Target,
    atoms_of,
    names_in,
    nested_atoms,
)
from boundcalc.certifier.lemmas import Citation
from boundcalc.certifier.limits import limits_on
from boundcalc.certifier.samples import FloatPoint, estimate
from boundcalc.certifier.sections import Section, difficulty, rate_of, sections
from boundcalc.certifier.splitting import by_cases
from boundcalc.certifier.zeros import zeros
from boundcalc.checker.calculus import LINE, derivative
from boundcalc.checker.polynomials import ONE, Atom, add, as_term, lone_atom, single
from boundcalc.checker.terms import (
    POSITIVE,
    Assertion,
    Rejected,
    Term,
    minus,
    substituted,
    subterms,
    symbols,
    times,
    write,
)

_NOISE = 1e-9
_FEW_POINTS, _SHARES = 6, (0, 0.1, 0.5, 0.9, 1)
_MOST_SOLVED = 4  # Sections whose stationary points are sought.


def by_mean_value(
    target: Target, show: Show, simplifying: bool | None = None, tight: bool | None = None
) -> Attempts:
    """It is `simplifying` if the slope is closer to a goal of algebra than the slack is.

    An anchor at which the slack vanishes leaves nothing to show there, so those come first.
    """
    draft, later, level = target.draft, [], difficulty(target.slack)
    limits: dict[Atom, list[Term]] = {}
    for rank, section in enumerate(sections(target)):
        if simplifying not in (None, difficulty(section.rate) < level):
            continue
        if section.x not in limits:
            limits[section.x] = [
                end for turn in (-1, 1) for end in _limits(section.x, target, turn)
            ]
        margins = draft.samples.margins(section.rate)
        for each, anchor in _anchors(section, limits[section.x], target, rank < _MOST_SOLVED):
            ways = _ways(
                each,
                anchor,
                margins if each is section else draft.samples.margins(each.rate),
                draft,
            )
            if not ways or -1 in (signs := _signs_at(each, anchor, draft)):
                continue
            attempt = partial(from_anchor, target, show, each, anchor, ways)
            if signs == {0} or len(symbols(each.f, anchor)) == 1:
                if _is_monotone(each, anchor, draft):
                    yield from [attempt] if tight is not False else []
                    break
            elif not tight and _is_monotone(each, anchor, draft):
                later.append(attempt)
    yield from later


def _limits(x: Atom, target: Target, turn: int) -> list[Term]:
    """Upper limits if `turn` is 1, else lower ones. A symbol that the slack lacks gives its own."""
    if x.head != "symbol":
        return [as_term(add(x.args[0], ONE, (turn + (1 if x.head == "ceiling" else -1)) // 2))]
    found, seen, own = [], [x], nested_atoms(target.slack)
    for y in seen:
        for limit in limits_on(y, 1, target.draft, turn):
            if (z := lone_atom(limit)) and z.head == "symbol" and z not in own:
                seen += [z] if z not in seen else []
            elif x not in nested_atoms(limit):
                found.append(as_term(limit))
    return list(dict.fromkeys(found))


def _anchors(
    section: Section, limits: list[Term], target: Target, may_solve: bool
) -> Iterator[tuple[Section, Term]]:
    """Where the slack may be least: at a limit, a plain value, a stationary point or infinity."""
    draft, x, seen = target.draft, section.x, set()
    guesses: Iterator[Term] = iter(limits)
    if x.head == "symbol":
        others = [y.term for y in nested_atoms(target.slack) if y.head == "symbol" and y != x]
        guesses = chain(guesses, [0, 1], others)
        signs = draft.samples.signs(section.rate)
        if may_solve and (len(signs) > 1 or others):
            guesses = chain(guesses, zeros(section.rate, str(x.term), draft))
        if may_solve and len(signs) > 1:
            guesses = chain(guesses, _plain_points(target, str(x.term)), [("/", 1, 2)])
    for anchor in guesses:
        if anchor not in seen:
            seen.add(anchor)
            yield section, anchor
    for moving, back in _far_ends(section, target) if x.head == "symbol" and may_solve else ():
        with suppress(Rejected):
            yield section.changed(moving, back, draft), 0


def _far_ends(section: Section, target: Target) -> Iterator[tuple[Term, Term]]:
    """Where it falls towards infinity: a term that tends to 0 there, and x in terms of that."""
    x, t, known = section.moving, section.t, target.draft.known
    signs, (low, high) = target.draft.samples.signs(section.rate), known.box.get(str(x), LINE)
    grows = any(
        a.head == "exp" and a.args[0] == single(section.x) for a in nested_atoms(target.slack)
    )
    if high == math.inf and 1 not in signs:
        if grows:
            yield ("exp", ("-", x)), ("-", ("log", t))
        elif known.signs(x) == POSITIVE:
            yield ("/", 1, x), ("/", 1, t)
    if low == -math.inf and -1 not in signs and grows:
        yield ("exp", x), ("log", t)


def _plain_points(target: Target, x: str) -> Iterator[Term]:
    """Where a logarithm or an exponent vanishes, or two of them are equal."""
    inner = [
        single(atom) if atom.head == "log" else atom.args[0]
        for atom in atoms_of(target.slack)
        if atom.head in ("log", "exp") and x in names_in(atom)
    ][:3]
    for i, p in enumerate(inner):
        for q in ({}, *inner[:i]):
            yield from zeros(add(p, q, -1), x, target.draft)


def _ways(section: Section, anchor: Term, margins: list[float], draft: Draft) -> tuple[int, ...]:
    """The sides of the anchor on which the samples lie, unless the slope speaks against it."""
    ways = set()
    for point, margin in zip(draft.samples.points, margins, strict=True):
        x, a = estimate(section.moving, point), estimate(anchor, point)
        way = (x - a > _NOISE * abs(a)) - (x - a < -_NOISE * abs(a))
        if way * margin < -_NOISE:
            return ()
        ways.add(way)
    return tuple(sorted(ways - {0})) if margins else (-1, 1)


def _signs_at(section: Section, anchor: Term, draft: Draft) -> set[int]:
    """The signs of the function at the anchor, on the samples. It is -1 if it has no value."""
    found: set[int] = set()
    for point in draft.samples.points:
        total, noise = _estimated(section, estimate(anchor, point), point, draft)
        if total < -noise:
            return {-1}
        found |= {int(total > noise)} if math.isfinite(total) else set()
    return found or ({-1} if draft.samples.points else {1})


def _is_monotone(section: Section, anchor: Term, draft: Draft) -> bool:
    """Whether it seems to rise on the way from the anchor, which may lie outside the region."""
    for point in draft.samples.points[:_FEW_POINTS]:
        a, x = estimate(anchor, point), estimate(section.moving, point)
        path = [_estimated(section, a + share * (x - a), point, draft) for share in _SHARES]
        if any(after < before - e - f for (before, e), (after, f) in pairwise(path)):
            return False
    return True


def _estimated(section: Section, t: float, point: FloatPoint, draft: Draft) -> tuple[float, float]:
    """f(t), and the size below which that is noise."""
    terms = section.f[1:] if isinstance(section.f, tuple) and section.f[0] == "+" else (section.f,)
    draft.ring.spend(2 * len(terms))
    parts = [estimate(term, point | {section.t: t}) for term in terms]
    return sum(parts), _NOISE * (sum(map(abs, parts)) + 1e-3)


def from_anchor(
    target: Target, show: Show, section: Section, anchor: Term, ways: tuple[int, ...]
) -> Inference:
    draft = show(_with_limits(section, target.draft), Assertion(anchor, "==", anchor))  # A value.
    signs = draft.known.signs(minus(section.moving, anchor))
    if len(ways) == 1 or not signs >= {-1, 1}:
        way = ways[0] if signs >= {-1, 1} else 1 if 1 in signs else -1
        return _along(target, draft, show, section, anchor, way)
    start = section.at(anchor)
    draft = show(draft, Assertion(start, ">" if target.strict and 0 in signs else ">=", 0))

    def on_one_side(case: Draft, claim: Assertion) -> Draft:
        if claim != target.claim or case.known.is_empty:
            return show(case, claim)
        way = 1 if 1 in case.known.signs(minus(section.moving, anchor)) else -1
        return case.having(_along(target, case.opened(), show, section, anchor, way))

    return by_cases(draft, target.claim, on_one_side, section.moving, anchor)


def _with_limits(section: Section, draft: Draft) -> Draft:
    for side in ("above", "below") if section.x.head != "symbol" else ():
        citation = Citation(f"{section.x.head} from {side}", {"u": as_term(section.x.args[0])})
        draft = citation.cited(draft)
    return draft


def _along(
    target: Target, draft: Draft, show: Show, section: Section, anchor: Term, way: int
) -> Inference:
    """From the anchor, which lies below the moving term if `way` is 1, and else above it."""
    low, high = (anchor, section.moving)[::way]
    start, end = section.at(anchor), section.at(section.moving)
    draft = show(show(draft, Assertion(section.scale, ">", 0)), Assertion(low, "<=", high))
    draft = show(draft, Assertion(start, "==", start))
    is_steep = target.strict and not draft.known.shows(Assertion(start, ">", 0))
    is_apart = draft.known.shows(Assertion(low, "<", high))
    is_steep = is_steep and (is_apart or 1 not in draft.samples.signs(draft.known.normal(start)))
    if is_steep:
        draft = show(draft, Assertion(low, "<", high))
    op = (">" if way == 1 else "<") + "=" * (not is_steep)
    step = _on_derivative(draft, show, section, (low, high), 1, op)
    rise = Assertion(start, "<" if is_steep else "<=", end)
    data = {"function": write(section.f), "slope": op}
    draft = draft.having(draft.opened().having(step).closed(rise, "mean value", **data))
    draft = show(draft, Assertion(start, ">" if target.strict and not is_steep else ">=", 0))
    terms = [write(times([section.scale, term])) for term in (rise.difference[0], start)]
    return draft.closed(target.claim, "sum", terms=terms)


def _on_derivative(
    draft: Draft, show: Show, section: Section, ends: tuple[Term, Term], order: int, op: str
) -> Inference:
    """The premise that gives the sign of a derivative between the ends."""
    where = Assertion(ends[0], "<", section.t), Assertion(section.t, "<", ends[1])
    inside, f = draft.supposing(*where), section.f
    for _ in range(order):
        inside = show(inside, Assertion(f, "==", f))
        if (slope := derivative(f, section.t)) is None:
            raise Rejected("it has corners")
        f = slope
    return show(inside, Assertion(f, op, 0)).as_step(Assertion(f, op, 0), *where)


def by_two_points(target: Target, show: Show) -> Attempts:
    """The sides, as they stand, are one function at two points. It may be monotone between them."""
    draft, t = target.draft, target.draft.fresh()
    low, high = target.claim[::2][:: 1 if target.claim.op[0] == "<" else -1]
    points: set[tuple[Term, Term]] = set()
    f = _common(low, high, t, points)
    if len(points) == 1 and sum(part == t for part in subterms(f)) > 1:
        ((anchor, moving),) = points
        gap = draft.known.normal(minus(moving, anchor))
        rate = draft.hoping(substituted(derivative(f, t) or 0, {t: moving}))
        section = Section(1, minus(f, low), t, Atom.of(t), moving, rate)
        ways = _ways(section, anchor, draft.samples.margins(rate), draft)
        if gap and rate and ways and _is_monotone(section, anchor, draft):
            yield partial(from_anchor, target, show, section, anchor, ways)


def _common(a: Term, b: Term, t: str, points: set[tuple[Term, Term]]) -> Term:
    """The term that has t where the two differ. The pairs that stand there are noted."""
    if a == b:
        return a
    if isinstance(a, tuple) and isinstance(b, tuple) and (a[0], len(a)) == (b[0], len(b)):
        inner: set[tuple[Term, Term]] = set()
        parts = [_common(u, v, t, inner) for u, v in zip(a[1:], b[1:], strict=True)]
        if len(inner) == 1:
            points |= inner
            return (a[0], *parts)
    points.add((a, b))
    return t


def by_concavity(target: Target, show: Show, tight: bool) -> Attempts:
    """A function that is concave between two limits is least at one. It is `tight` if 0 at both."""
    draft = target.draft
    for section in sections(target)[:_MOST_SOLVED]:
        if len(draft.samples.signs(section.rate)) < 2:
            continue
        with suppress(Rejected):
            lows, highs = (_limits(section.x, target, turn) for turn in (-1, 1))
            if not (lows and highs) or 1 in draft.samples.signs(
                rate_of(section.rate, section.x, draft)
            ):
                continue
            signs = {end: _signs_at(section, end, draft) for end in (*lows, *highs)}
            for low, high in list(product(lows, highs))[:4]:
                seen = signs[low] | signs[high]
                if -1 not in seen and (seen == {0}) == tight:
                    yield partial(_from_ends, target, show, section, (low, high))


def _from_ends(target: Target, show: Show, section: Section, ends: tuple[Term, Term]) -> Inference:
    draft = show(_with_limits(section, target.draft), Assertion(section.scale, ">", 0))
    is_bent = target.strict and any(0 in _signs_at(section, end, draft) for end in ends)
    for low, high in ((ends[0], section.moving), (section.moving, ends[1])):
        draft = show(draft, Assertion(low, "<" if is_bent else "<=", high))
    for end in ends:
        draft = show(
            draft, Assertion(section.at(end), ">" + "=" * (is_bent or not target.strict), 0)
        )
    step = _on_derivative(draft, show, section, ends, 2, "<" if is_bent else "<=")
    inner = Assertion(section.at(section.moving), ">" if target.strict else ">=", 0)
    data = {"function": write(section.f), "at": write(section.moving)}
    draft = draft.having(draft.opened().having(step).closed(inner, "concavity", **data))
    return draft.closed(target.claim, "sum", terms=[write(times([section.scale, inner.left]))])
