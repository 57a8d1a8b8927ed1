"""Steps that get at what stands inside a root, a power or a logarithm."""

import math
from dataclasses import replace

import sympy as sp

from boundcalc.expr import Relation, build
from boundcalc.expr.relation import symbols_of
from boundcalc.expr.structure import JUMPS, parts
from boundcalc.expr.substitution import replaced
from boundcalc.facts.normal import multiplied, powers_of, terms_of
from boundcalc.prover.goal import Goal, Prove, Step, by_all
from boundcalc.prover.tactics.derivative import has_value
from boundcalc.syntax import to_text

_LARGEST_DEGREE = 4
_MOST_TERMS = 6  # Of a side that is raised to a power.
_LARGEST_WEIGHT = 12  # Of one logarithm against another.

# The logarithms that share a factor, as argument: rational coefficient.
Logs = dict[sp.Expr, sp.Rational]


def _root_degree(term: sp.Expr) -> int:
    """The power that rids a term of its roots, leaving aside those of plain symbols."""
    return math.lcm(*(int(k.q) for base, k in powers_of(term).items() if not base.is_Symbol))


def by_powers(goal: Goal, prove: Prove) -> Step | None:
    """Isolate a root and raise both sides: a ≤ b follows from aᵏ ≤ bᵏ and b ≥ 0."""
    terms = terms_of(goal.slack)
    roots = [term for term in terms if 1 < _root_degree(term) <= _LARGEST_DEGREE]
    added = [term for term in roots if goal.region.is_nonnegative(term)]
    owed = [term for term in roots if term not in added]
    if len(terms) > _MOST_TERMS or 1 not in (len(owed), len(added)):
        return None
    root = owed[0] if len(owed) == 1 else added[0]
    right = goal.slack - root if root in owed else root
    left, degree = right - goal.slack, _root_degree(root)
    raised = replace(goal, slack=multiplied([right] * degree) - multiplied([left] * degree))
    # Squaring a sum of roots makes new ones, so only a step that leaves fewer of them is taken.
    if sum(_root_degree(term) > 1 for term in terms_of(raised.slack)) >= len(roots):
        return None
    rule = "squaring" if degree == 2 else f"raising both sides to the power {degree}"
    return by_all(goal, rule, [Goal(right, goal.region), raised], prove)


def _logarithms(slack: sp.Expr) -> dict[sp.Expr, Logs]:
    """The terms that hold a logarithm, by the factor that it stands beside."""
    found: dict[sp.Expr, Logs] = {}
    for term in terms_of(slack):
        weight, product = term.as_coeff_Mul(rational=True)
        logs = [f for f in sp.Mul.make_args(product) if f.func is sp.log]
        logs = [log for log in logs if not log.is_number] or logs
        if len(logs) == 1:
            found.setdefault(product / logs[0], {})[logs[0].args[0]] = weight
    return found


def by_one_logarithm(goal: Goal, prove: Prove) -> Step | None:
    """Gather a sum of logarithms into log(p/q), which is at least 1 − q/p and has its sign."""
    for factor, logs in _logarithms(goal.slack).items():
        turn = goal.region.side(factor)
        weights = [abs(k) for x, k in logs.items() if not x.is_number]
        rest = goal.slack - sp.Add(*(k * factor * sp.log(x) for x, k in logs.items()))
        is_all = rest.is_number and factor.is_number
        has_sum = len(weights) > 1 and any(x.is_Add for x in logs)
        if turn is None or not weights or not (is_all or has_sum):
            continue
        unit = min(weights)
        powers = {x: turn * k / unit for x, k in logs.items()}
        if any(max(abs(k.p), k.q) > _LARGEST_WEIGHT for k in powers.values()):
            continue
        p, q = (
            sp.Mul(*(build.power(x, way * k) for x, k in powers.items() if way * k > 0))
            for way in (1, -1)
        )
        if is_all:
            slack = p * build.exponential(turn * rest / (unit * factor)) - q
            rule = "undoing the logarithms"
        else:
            slack, rule = rest + turn * unit * factor * (1 - q / p), "log x ≤ x − 1"
        if step := by_all(goal, rule, [replace(goal, slack=slack)], prove):
            return step
    return None


def by_bernoulli(goal: Goal, prove: Prove) -> Step | None:
    """Use bᵏ ≥ 1 + k(b − 1), for b > 0 and a whole k, on an added term."""
    for term in terms_of(goal.slack):
        factors = sp.Mul.make_args(term)
        exponent = sp.Add(*(f.exp for f in factors if f.func is sp.exp))
        weight = sp.Mul(*(f for f in factors if f.func is not sp.exp))
        if not exponent.has(sp.log) or not goal.region.is_nonnegative(weight):
            continue
        for k in (x for x in symbols_of(exponent) if x in goal.region.integers):
            log_base = multiplied([exponent, 1 / k])
            if not log_base.has(k):
                slack = goal.slack - term + weight * (1 + k * (build.exponential(log_base) - 1))
                return by_all(goal, "Bernoulli's inequality", [replace(goal, slack=slack)], prove)
    return None


def by_inner_smoothing(goal: Goal, prove: Prove) -> Step | None:
    """Replace a nested ceiling or floor by its worst-case bound, using monotonicity."""
    inner = (
        part for term in terms_of(goal.slack) for base in powers_of(term) for part in base.args
    )
    jump = next((p for expr in inner for p in parts(expr) if p.func in JUMPS), None)
    if jump is None or jump.is_number:
        return None
    low = jump.args[0] - int(jump.func is sp.floor)
    u = goal.region.fresh("u", goal.slack)  # It runs over the whole range.
    around = goal.region.where(Relation(low, "<=", u), Relation(u, "<=", low + 1))
    sound, slack = [Goal(low, goal.region, strict=True)], sp.S.Zero
    for term in terms_of(goal.slack):
        moving = replaced(term, {jump: u})
        way = around.monotonicity(moving, u)
        if way is None:
            return None
        sound += has_value(moving, around, None, {}) if way else []
        slack += replaced(term, {jump: low if way == 1 else low + 1})
    if by_all(goal, "", sound, prove) is None:
        return None
    rule = f"bounding {to_text(jump)} by its argument"
    return by_all(goal, rule, [replace(goal, slack=slack)], prove)
