"""An explicit bound on a[T] for every T: an envelope, made to cover the first entries too."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

import sympy as sp

from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, build, substitute
from boundcalc.expr.enclosure import enclose
from boundcalc.expr.relation import ONE, ZERO, symbols_of
from boundcalc.facts import Assumptions
from boundcalc.orders.cases import Case
from boundcalc.orders.rates import has_rate
from boundcalc.orders.setting import Empty, Split, Stuck
from boundcalc.prover.checking import decide_by_rules
from boundcalc.recursions import powers
from boundcalc.recursions.decision import faces
from boundcalc.recursions.envelopes import Envelope
from boundcalc.recursions.induction import Induction, InductionProof
from boundcalc.recursions.model import EntryClaim, Recursion
from boundcalc.recursions.obligations import ObligationBook
from boundcalc.recursions.prefix import Prefix
from boundcalc.recursions.worst_case import WorstOrder

_PATIENCE, _MOST_TRIED, _MOST_GRADED = 1, 16, 10
_LARGEST = (
    36  # Parts of the bound on the entry at which an envelope begins. A result has twice that.
)
_FAR = 200
_LAST_NUMBER = 3  # Of the entries at which an envelope may begin.

Candidate = tuple[int, Envelope, sp.Expr]  # The entry at which the envelope begins, and a bound.


@dataclass(frozen=True)
class ExplicitBound:
    formula: sp.Expr
    proofs: tuple[InductionProof, ...]


def find_bound(
    recursion: Recursion, asked: EntryClaim, cases: Sequence[Case[WorstOrder]]
) -> ExplicitBound | None:
    """For the entry that is `asked` for, in all these cases.

    It has their order if it can. One that has not is given only if there is but one case.
    """
    if not cases[1:]:
        (case,) = cases
        asked = replace(asked, region=asked.region.where(*case.when))
        if case.when and case.scopes and not any(scope.orthant.signs for scope in case.scopes):
            own = case.scopes[0].pinned.items()
            pinned = {x: v for x, v in own if all(s.pinned.get(x) == v for s in case.scopes)}
            recursion, asked = recursion.given(pinned), asked.given(pinned)
    book = ObligationBook(decide_by_rules, _PATIENCE)
    for k, envelope, bound in islice(_sharp_first(recursion, asked, cases, book), _MOST_TRIED):
        with suppress(BoundcalcError):
            if proofs := _proved(recursion, replace(asked, bound=bound), envelope, k, book):
                return ExplicitBound(bound, proofs)
        if book.patience <= 0:
            break
    return None


def _sharp_first(
    recursion: Recursion, asked: EntryClaim, cases: Sequence[Case[WorstOrder]], book: ObligationBook
) -> Iterator[Candidate]:
    own = {x.name: x for x in symbols_of(asked.at, *recursion.parameters)}
    for _, inner, claim in list(faces(recursion, asked))[:1]:
        loose, is_sharp = [], dict[sp.Expr, bool]()
        for batch in islice(_candidates(inner, claim, book), 1 if cases[1:] else None):
            for k, envelope, formula in batch:
                try:
                    bound = substitute(inner.at(formula, claim.at), own)
                except BoundcalcError:
                    continue
                if bound not in is_sharp and len(is_sharp) < _MOST_GRADED:
                    is_sharp[bound] = all(_is_sharp(bound, case) for case in cases)
                if is_sharp.get(bound):
                    yield k, envelope, bound
                elif not cases[1:]:
                    loose.append((k, envelope, bound))
            if len(is_sharp) == _MOST_GRADED:
                break
        points = _typical_points(inner, claim) if loose else []
        yield from sorted(loose, key=lambda found: _size(found[2], points))


def _typical_points(recursion: Recursion, claim: EntryClaim) -> list[dict[str, Fraction]]:
    """Far from the start, which is low at one and high at the other."""
    point = dict.fromkeys((x.name for x in recursion.parameters), Fraction(3, 7))
    with suppress(BoundcalcError, Undecided):
        point |= claim.region.where(Relation(sp.Integer(_FAR), "<=", claim.at)).generic_point()
    starts = recursion.start.free_symbols - recursion.step.free_symbols
    return [point, point | {x.name: Fraction(1000) for x in starts}]


def _size(bound: sp.Expr, points: list[dict[str, Fraction]]) -> float:
    with suppress(BoundcalcError, ValueError, OverflowError):
        return sum(math.floor(math.log2(enclose(bound, point).upper)) for point in points)
    return math.inf


def _is_sharp(bound: sp.Expr, case: Case[WorstOrder]) -> bool:
    with suppress(Stuck, Split, Empty, BoundcalcError):
        return case.answer is None or has_rate(case, bound, case.answer.order.rate)
    return False


def _proved(
    recursion: Recursion, claim: EntryClaim, envelope: Envelope, k: int, book: ObligationBook
) -> tuple[InductionProof, ...]:
    """The envelope serves where no symbol is 0."""
    proofs, every = [], list(faces(recursion, claim))
    if len(every) != len(list(faces(recursion, replace(claim, bound=ZERO)))):
        return ()  # The bound has no value where a symbol is 0.
    for where, inner, asked in every:
        induction = Induction(inner, asked, book)
        proof = (
            induction.plainly() or induction.with_help()
            if where
            else induction.by_envelope(envelope, k)
        )
        if proof is None:
            return ()
        proofs.append(replace(proof, where=where))
    return tuple(proofs)


def _candidates(
    recursion: Recursion, claim: EntryClaim, book: ObligationBook
) -> Iterator[list[Candidate]]:
    """Those whose envelopes begin at each of the first entries, with the short formulas first."""
    induction, prefix = Induction(recursion, claim, book), Prefix(recursion, claim.region)
    for k in range(not claim.region.is_positive(recursion.first), _LAST_NUMBER + 1):
        if not prefix.reaches(k) or (k > 1 and build.measure(prefix.value(k))[0] > _LARGEST):
            return
        found: list[Candidate] = []
        for envelope in induction.envelopes(k):
            with suppress(BoundcalcError):
                forms = _forms(recursion, envelope.formula, k, claim.region, prefix)
                found += [
                    (k, envelope, formula)
                    for formula in forms
                    if build.measure(formula)[0] <= 2 * _LARGEST
                ]
        yield sorted(dict.fromkeys(found), key=lambda each: build.measure(each[2])[0])


def _forms(
    recursion: Recursion, formula: sp.Expr, k: int, fixed: Assumptions, prefix: Prefix
) -> Iterator[sp.Expr]:
    """The envelope; without its negative terms; and then raised to cover the entries before it."""
    t, region = recursion.index, recursion.onwards(fixed, recursion.first + k)
    yield _gathered(formula, t)
    kept = []
    for term in powers.summands(formula, t, opens_lines=True):
        scale, shape = term.as_independent(t, as_Add=False)
        parts = sp.Add.make_args(sp.expand_mul(scale, deep=False))
        scale = sp.Add(*(x for x in parts if not region.exact_signs(x) <= {-1, 0}))
        kept += [scale * _defined_early(recursion, shape, k, region)] * (scale != 0)
    yield _gathered(sp.Add(*kept), t)
    shape = kept[0].as_independent(t, as_Add=False)[1] if kept else ONE
    for j in (j for j in range(k) if prefix.reaches(j) and not prefix.given(j)):
        with suppress(BoundcalcError):
            kept.append(prefix.value(j) * shape / recursion.at(shape, recursion.first + j))
            yield _gathered(sp.Add(*kept), t)


def _gathered(formula: sp.Expr, t: sp.Symbol) -> sp.Expr:
    terms = (sp.powsimp(x, combine="exp") for x in powers.summands(formula, t))
    pairs = (term.as_independent(t, as_Add=False) for term in terms)
    found = sp.Add(*(_upright(powers.tidied(scale)) * shape for scale, shape in pairs))
    options = [found, formula, *([sp.factor(formula)] if formula.is_rational_function(t) else [])]
    return min(
        options, key=lambda each: build.measure(each)[0] + 3 * each.could_extract_minus_sign()
    )


def _upright(scale: sp.Expr) -> sp.Expr:
    """−1/(c − 1) as 1/(1 − c)."""
    if scale.is_Add:
        return sp.Add(*map(_upright, scale.args))
    below = next(
        (f for f in sp.Mul.make_args(scale) if f.is_Pow and f.exp == -1 and f.base.is_Add), None
    )
    if below is None or not scale.could_extract_minus_sign():
        return scale
    return sp.Mul(-scale / below, 1 / sp.Add(*(-x for x in below.base.args)))


def _defined_early(recursion: Recursion, shape: sp.Expr, k: int, region: Assumptions) -> sp.Expr:
    """A formula at least as large from entry k on, which has a value before that too."""
    t, found = recursion.index, ONE
    for factor in sp.Mul.make_args(shape):
        base, exponent = factor.as_base_exp()
        begun = base.xreplace({t: recursion.first})
        if base.has(t) and not (base - t).has(t) and begun.is_Rational and -k < begun <= 0:
            falls = region.side(exponent) == -1
            raised = (base + 1 - begun) * ((begun + k) / (k + 1) if falls else 1)
            is_harmless = begun == 0 and region.is_positive(exponent) and recursion.first == 0
            found *= factor if is_harmless else build.power(raised, exponent)
            continue
        try:
            recursion.at(factor, recursion.first)
            found *= factor
        except BoundcalcError:
            found *= recursion.at(factor, t + k)  # It is larger if it rises.
    return found
