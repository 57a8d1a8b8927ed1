"""Steps that trade a goal for simpler ones: equations, logarithms, cases, bounds on rounding."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from boundcalc.expr import Relation, build, substitute
from boundcalc.expr.relation import ZERO, symbols_of
from boundcalc.expr.structure import CORNERS, JUMPS, parts
from boundcalc.expr.substitution import replaced
from boundcalc.facts.domain import having_values
from boundcalc.facts.normal import logarithm, powers_of, terms_of
from boundcalc.facts.region import limits_from
from boundcalc.prover.goal import Goal, Prove, Step, by_all
from boundcalc.syntax import to_text


def by_equation(goal: Goal, prove: Prove) -> Step | None:
    """Put in the value that an assumed equation gives to a symbol, a real one if possible."""
    region = goal.region
    for x in sorted(symbols_of(goal.slack), key=lambda x: x in region.integers):
        for equation in (r for r in region.assume if r.op == "==" and limits_from(r, x)):
            value = {x.name: limits_from(equation, x)[0].value}
            domain = [Relation(ZERO, "<" if x.is_positive else "<=", x)] * bool(x.is_nonnegative)
            others = (r for r in (*region.assume, *domain) if r != equation)
            kept = replace(region, assume=tuple(substitute(r, value) for r in others))
            kept = kept if domain else kept.where(*having_values(value.values()))
            part = Goal(substitute(goal.slack, value), kept, goal.strict)
            return by_all(goal, f"using {to_text(equation)}", [part], prove)
    return None


def by_logarithms(goal: Goal, prove: Prove) -> Step | None:
    """Compare the logarithms of the sides, if that undoes an exponential or a high power."""
    bases = [(b, k) for term in terms_of(goal.slack) for b, k in powers_of(term).items()]
    if not any(base.func is sp.exp or max(abs(k.p), k.q) > 4 for base, k in bases):
        return None
    right = sp.Add(*(t for t in terms_of(goal.slack) if goal.region.is_nonnegative(t)))
    left = right - goal.slack
    if left.is_Add and right.is_Add:
        return None
    if not goal.region.is_positive(left) or not goal.region.is_positive(right):
        return None
    slack = logarithm(right, goal.region) - logarithm(left, goal.region)
    return by_all(goal, "taking logarithms", [replace(goal, slack=slack)], prove)


def by_zero_base(goal: Goal, prove: Prove) -> Step | None:
    """A power with a symbolic exponent has a logarithm only where its base is not zero."""
    for part in parts(goal.slack):
        if not part.is_Pow or part.exp.is_Rational or goal.region.is_positive(part.base):
            continue
        region = goal.region
        cases = [
            Goal(part.base, region),
            Goal(part.exp, region, strict=True),
            replace(goal, region=region.where(Relation(ZERO, "<", part.base))),
            Goal(
                replaced(goal.slack, {part: ZERO}),
                region.where(Relation(part.base, "==", ZERO)),
                goal.strict,
            ),
        ]
        return by_all(goal, f"cases on whether {to_text(part.base)} is zero", cases, prove)
    return None


def by_cases(goal: Goal, prove: Prove) -> Step | None:
    """Split on which argument of a minimum, a maximum or an absolute value counts."""
    corner = next((p for p in parts(goal.slack) if p.func in CORNERS and not p.is_number), None)
    if corner is None:
        return None
    options = (corner.args[0], -corner.args[0]) if corner.func is sp.Abs else corner.args
    cases = []
    for option in options:
        pairs = [(other, option) for other in options if other != option]
        order = [
            Relation(b, "<=", a) if corner.func is sp.Min else Relation(a, "<=", b)
            for a, b in pairs
        ]
        slack = replaced(goal.slack, {corner: option})
        cases.append(Goal(slack, goal.region.where(*order), goal.strict))
    return by_all(goal, f"cases on {to_text(corner)}", cases, prove)


def by_sides(goal: Goal, prove: Prove) -> Step | None:
    """Split an assumption u ≠ 0 into u < 0 and u > 0."""
    for given in goal.region.assume:
        if (u := given.nonzero) is not None and goal.region.side(u) is None:
            sides = Relation(u, "<", ZERO), Relation(ZERO, "<", u)
            cases = [replace(goal, region=goal.region.where(side)) for side in sides]
            return by_all(goal, f"cases on the sign of {to_text(u)}", cases, prove)
    return None


def by_smoothing(goal: Goal, prove: Prove) -> Step | None:
    """Use x ≤ ⌈x⌉ ≤ x + 1 and x − 1 ≤ ⌊x⌋ ≤ x, each term in the direction that lowers it."""
    for term in terms_of(goal.slack):
        for jump, exponent in powers_of(term).items():
            if jump.func in JUMPS:
                parts = list(_smoothed(goal, term, jump, exponent))
                rule = f"bounding {to_text(jump)} by its argument"
                return by_all(goal, rule, parts, prove) if parts else None
    return None


def _smoothed(goal: Goal, term: sp.Expr, jump: sp.Expr, exponent: sp.Rational) -> Iterator[Goal]:
    rest = replaced(term, {jump: sp.S.One})
    turn = goal.region.side(rest)
    if turn is None or rest * jump**exponent != term:
        return
    low = jump.args[0] - int(jump.func is sp.floor)
    if exponent != 1:  # A power is monotone between the two bounds if the lower one is positive.
        yield Goal(low, goal.region, strict=bool(exponent < 0))
    bound = low if turn * exponent > 0 else low + 1
    yield replace(goal, slack=goal.slack - term + rest * build.power(bound, exponent))
