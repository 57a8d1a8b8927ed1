"""Proof term by term: cancel what is common, then cover each subtracted term by an added one."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.relation import symbols_of
from boundcalc.facts import Assumptions
from boundcalc.facts.normal import cancelled, common_powers, numerator, powers_of, terms_of
from boundcalc.prover.counterexamples.descent import is_refuted, sampled
from boundcalc.prover.goal import Goal, Prove, Step, by_all
from boundcalc.syntax import to_text

_COEFFICIENT_BITS = 32
_LARGEST_MATCHING = 400  # Pairs of terms.


def reduced(goal: Goal) -> Goal:
    """A goal that implies this one, without the factors of known sign that all terms share."""
    terms = [powers_of(term) for term in terms_of(goal.slack)]
    shared = {b: k for b, k in common_powers(goal.slack).items() if all(b in t for t in terms)}
    goal = replace(goal, slack=cancelled(goal.slack, shared, goal.region, goal.strict))
    if not goal.slack.is_Add:
        return goal
    factors = [sp.Mul.make_args(term) for term in terms_of(goal.slack.primitive()[1])]
    constants = {f for f in factors[0] if f.is_number and goal.region.is_positive(f)}
    constants.intersection_update(*factors)
    left = (sp.Mul(*(f for f in term if f not in constants)) for term in factors)
    return replace(goal, slack=sp.Add(*left))


def cleared(goal: Goal) -> Goal:
    """Likewise, and without denominators."""
    return replace(goal, slack=numerator(goal.slack, goal.region, goal.strict))


def rounded(goal: Goal) -> Goal:
    """A goal that implies this one, with irrational coefficients rounded against it."""
    terms = []
    for key, coefficient in groups(terms_of(goal.slack), symbols_of(goal.slack)).items():
        turn = goal.region.side(key)
        if turn is not None and not coefficient.is_Rational:
            lower = enclose(turn * coefficient, {}, _COEFFICIENT_BITS).lower
            coefficient = turn * sp.Rational(lower) if lower != -math.inf else coefficient
        terms.append(coefficient * key)
    return replace(goal, slack=sp.Add(*terms))


def groups(terms: Iterable[sp.Expr], symbols: Sequence[sp.Symbol]) -> dict[sp.Expr, sp.Expr]:
    """A sum as key · coefficient, where the keys hold all that depends on the symbols."""
    found: dict[sp.Expr, sp.Expr] = {}
    for term in terms:
        factors = sp.Mul.make_args(term)
        key = sp.Mul(*(f for f in factors if not f.free_symbols.isdisjoint(symbols)))
        coefficient = sp.Mul(*(f for f in factors if f.free_symbols.isdisjoint(symbols)))
        found[key] = found.get(key, 0) + coefficient
    return found


def scales(terms: Iterable[sp.Expr], region: Assumptions) -> tuple[sp.Symbol, ...]:
    """The symbols that only scale terms: they are in no assumption, sum, root or logarithm."""
    bases = {base for term in terms for base in powers_of(term)}
    tied = symbols_of(*(base for base in bases if not base.is_Symbol), *region.assume)
    return tuple(x for x in symbols_of(*bases) if x not in tied)


def by_groups(goal: Goal, prove: Prove) -> Step | None:
    """Collect the terms that depend on some symbols in the same way, and prove each collection."""
    terms, symbols = terms_of(goal.slack), symbols_of(goal.slack)
    choices = [scales(terms, goal.region), *((x,) for x in symbols if len(symbols) > 1)]
    for chosen in dict.fromkeys(choices):
        collected = groups(terms, chosen)
        turns = [turn for key in collected if (turn := goal.region.side(key))]
        if not 1 < len(collected) == len(turns):
            continue
        pieces = [(t * key, t * collected[key]) for t, key in zip(turns, collected, strict=True)]
        rule = f"comparing the terms that are alike in {', '.join(map(to_text, chosen))}"
        if step := _by_pieces(goal, rule, pieces, prove):
            return step
    return None


def _by_pieces(
    goal: Goal, rule: str, pieces: list[tuple[sp.Expr, sp.Expr]], prove: Prove
) -> Step | None:
    """Prove a sum of weight · piece, with weights that are not negative, piece by piece."""
    parts = [Goal(piece, goal.region) for _, piece in pieces]
    parts = [part for part in parts if not _is_plain(part)]
    if any(map(is_refuted, parts)):
        return None
    step = by_all(goal, rule, parts, prove)
    if step is None or not goal.strict:
        return step
    for weight, piece in pieces:
        if goal.region.is_positive(weight) and (margin := prove(Goal(piece, goal.region, True))):
            return replace(step, steps=(*step.steps, margin))
    return None


def _is_plain(goal: Goal) -> bool:
    """Whether the goal only says that a sum of terms, none of them negative, is not negative."""
    return all(goal.region.is_nonnegative(term) for term in terms_of(goal.slack))


def by_matching(goal: Goal, prove: Prove) -> Step | None:
    """Pair each negative term with the positive term that dominates it best at the samples."""
    terms = terms_of(goal.slack)
    added = [term for term in terms if goal.region.is_nonnegative(term)]
    owed = [term for term in terms if term not in added]
    if len(added) < 2 or len(added) * len(owed) > _LARGEST_MATCHING:
        return None
    accounts = dict(zip(added, added, strict=True))
    for term in owed:
        payer = min(added, key=lambda candidate: _share(term, candidate, goal))
        accounts[payer] += term
    pieces = [(sp.S.One, account) for account in accounts.values()]
    return _by_pieces(goal, "covering each term on the left by one on the right", pieces, prove)


def by_shares(goal: Goal, prove: Prove) -> Step | None:
    """Split the one positive term into fractions, each of which dominates a negative term."""
    terms = terms_of(goal.slack)
    added = [term for term in terms if goal.region.is_nonnegative(term)]
    if len(added) != 1 or len(terms) < 3:
        return None
    needed = {term: _share(term, added[0], goal) for term in terms if term not in added}
    spare = (1 - sum(needed.values())) / len(needed)
    if not spare > 1e-6:
        return None
    parts = 10 ** math.ceil(1 - math.log10(spare))
    shares = {term: sp.Rational(int((x + spare) * parts), parts) for term, x in needed.items()}
    pieces = [(sp.S.One, share * added[0] + term) for term, share in shares.items()]
    pieces.append((sp.S.One, (1 - sum(shares.values())) * added[0]))
    return _by_pieces(goal, "giving each term on the left a share of the right", pieces, prove)


def _share(term: sp.Expr, payer: sp.Expr, goal: Goal) -> float:
    """The largest ratio −term/payer at a sample point."""
    try:
        return max(0, *(float(enclose(-term / payer, point)) for point in sampled(goal)), 0)
    except BoundcalcError:
        return math.inf
