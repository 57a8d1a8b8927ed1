"""Why a step holds, for the rules that make no further hypotheses. A reason follows its claim."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from boundcalc.checker.calculus import BITS, LINE, range_of, signs_of
from boundcalc.checker.context import Context
from boundcalc.checker.lemmas import LEMMAS
from boundcalc.checker.polynomials import Polynomial, as_term, scaled
from boundcalc.checker.rules import instance
from boundcalc.checker.terms import (
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    Assertion,
    Rejected,
    Signs,
    Term,
    minus,
    number,
    plus,
    read_fact,
    read_term,
    symbols,
    times,
)
from boundcalc.report.document import Inline
from boundcalc.report.numbers import rounded
from boundcalc.views.certificates import quoted
from boundcalc.views.explanation.grounds import Ground, Referral
from boundcalc.views.explanation.phrasing import Phrasing, formula, listing, size
from boundcalc.views.explanation.tidy import (
    as_number,
    difference,
    likeness,
    parts_of,
    tidy,
    unsigned,
)

REARRANGING = ", by rearranging "
_NAMES = {
    "Bernoulli": "Bernoulli's inequality",
    "Bernoulli reversed": "Bernoulli's inequality",
    "Taylor of degree 2": "Taylor's theorem",
    "Taylor of degree 3": "Taylor's theorem",
    "Pinsker": "Pinsker's inequality",
    "refined Pinsker": "the refined Pinsker inequality",
    "Gamma is log-convex": "the log-convexity of Γ",
    **dict.fromkeys(["Stirling from below", "Stirling from 1 on"], "Stirling's bound"),
    **dict.fromkeys(["Robbins from below", "Robbins from above"], "Robbins' bound"),
    "midpoint rule": "the Hermite–Hadamard inequality",
    "trapezoid rule": "the Hermite–Hadamard inequality",
}
_MOST_DIGITS = 12


def restates(claim: Assertion, known: Context, used: Sequence[Ground]) -> bool:
    """Whether the claim is the one fact that it needs, with terms moved or multiplied out."""
    if len(used) != 1 or not used[0].sentences:
        return False
    try:
        p, q = (known.normal(fact.difference[0]) for fact in (claim, used[0].fact))
    except Rejected:
        return False
    return bool(p) and p.keys() == q.keys() and p == scaled(q, p[min(p)] / q[min(p)])


def for_signs(claim: Assertion, known: Context, used: Sequence[Ground], words: Phrasing) -> Inline:
    (term, allowed), cited = claim.difference, Referral.of(used)
    by, using = cited.after(", by "), cited.after(", using ")
    try:
        p = known.normal(term)
    except Rejected:  # It is among the facts, though it is not seen to have a value.
        return by
    if not p:
        return (", since the two sides are equal", using)
    if restates(claim, known, used):
        return cited.after(REARRANGING)
    if not symbols(term) and (values := _values(claim, known, BITS, words)):
        return values
    shown = words.difference(claim)
    if known.termwise_signs(p) <= allowed <= NONNEGATIVE:
        terms = _terms(p)
        if likeness(plus(terms)) != likeness(shown):
            return (", since ", formula(shown, "==", plus(terms)), _signs_said(terms, allowed), by)
        if 0 in (claim.left, claim.right):
            return (", by the signs of its terms and factors", using)
        return (", since the difference is ", formula(shown), _signs_said(terms, allowed), by)
    if known.polynomial_signs(p) <= allowed <= NONNEGATIVE and _has_factors(p, known):
        if likeness(product := _product(p, known)) != likeness(shown):
            return (", since ", formula(shown, "==", product), _signs_said([product], allowed), by)
        return (", by the signs of its terms and factors", using)
    if signs_of(range_of(term, known.box, known.ring)) <= allowed:
        return (", by interval arithmetic", _ranges(term, known), using)
    return (", by the signs and ranges of its parts", using)


def _has_factors(p: Polynomial, known: Context) -> bool:
    return any(len(m) > 1 or (m and m[0][1] != 1) for m in known.ring.factored(p))


def _terms(p: Polynomial) -> list[Term]:
    return [*parts_of("+", tidy(as_term(p)))]


def _product(p: Polynomial, known: Context) -> Term:
    return unsigned(tidy(as_term(known.ring.factored(p))))


def _signs_said(terms: Sequence[Term], allowed: Signs) -> str:
    is_strict = 0 not in allowed
    if not terms[1:] and as_number(plus(terms)) is not None:
        return ""
    if allowed == ZERO:
        return ", where each term is 0"
    if not terms[1:]:
        return ", which is " + ("positive" if is_strict else "not negative")
    return ", where no term on the right is negative" + " and one is positive" * is_strict


def for_sum(
    claim: Assertion, data: Any, known: Context, used: Sequence[Ground], words: Phrasing
) -> Inline:
    (gap, allowed), cited = claim.difference, Referral.of(used)
    factor, terms = read_term(data.get("factor", "1")), [*map(read_term, data["terms"])]
    rest = known.normal(minus(times([factor, gap]), plus(terms)))
    terms = [words.term(term) for term in terms if known.normal(term)]
    terms += _terms(rest) if known.termwise_signs(rest) <= NONNEGATIVE else [_product(rest, known)]
    terms = [term for term in terms if term != 0]
    is_positive = known.signs(factor) <= POSITIVE
    left, right, factor = words.difference(claim), plus(terms), words.term(factor)
    is_idle = factor == 1 and len(terms) == 1 and likeness(left) == likeness(difference(right, 0))
    if is_idle and cited.sentences:
        return cited.after(", by ")
    said: Inline = _signs_said(terms, allowed if is_positive else POSITIVE)
    if as_number(factor) is None:
        said = (said, ", and ", formula(factor, ">" if is_positive else ">=", 0))
    left = 0 if factor == 0 else times([*parts_of("*", factor), left])
    return (", since ", formula(left, "==", right), said, cited.after(", by "))


def for_lemma(
    claim: Assertion, data: Any, known: Context, used: Sequence[Ground], words: Phrasing
) -> Inline:
    lemma, at = LEMMAS[data["lemma"]], {x: read_term(text) for x, text in data["at"].items()}
    drawn = instance(data["lemma"], at, known)
    holds, given = read_fact(lemma.holds), [*map(read_fact, lemma.given)]
    if drawn.op != holds.op and lemma.strict_if and claim.op in ("<", ">", "!="):
        strict = read_fact(lemma.strict_if)
        given = [*(fact for fact in given if fact[::2] != strict[::2]), strict]
        holds = holds._replace(op=drawn.op)
    letters: dict[str, str] = {}
    variables = symbols(*(fact.difference[0] for fact in (holds, *given)))
    for x in sorted(variables, key=lambda x: (x == "k", x)):
        letters[x] = words.free(x + ("pqr" if x == "k" else "abcwz"), letters.values())
    conditions = [formula(*fact.at(letters)) for fact in given]
    if lemma.whole:
        conditions.append((listing(formula(letters[x]) for x in lemma.whole), " whole"))
    general = (
        formula(*holds.at(letters)),
        (" for ", listing(conditions)) if conditions else (),
        f" ({_NAMES[data['lemma']]})" if data["lemma"] in _NAMES else "",
    )
    values = listing(formula(new, "==", words.term(at.get(x, x))) for x, new in letters.items())
    worked = [_worked_out(fact.at(at), known, used, words) for fact in given]
    here = (", where ", listing(filter(None, worked))) if any(worked) else ()
    return (", since ", general, ", with ", values, here, Referral.of(used).after(", using "))


def _worked_out(fact: Assertion, known: Context, used: Sequence[Ground], words: Phrasing) -> Inline:
    """The algebra behind a lemma's condition, unless a cited line has it or it needs none."""
    if fact.op == "!=" or any(restates(fact, known, [ground]) for ground in used):
        return ()
    shown, simple = words.difference(fact), tidy(as_term(known.normal(fact.difference[0])))
    return formula(shown, "==", simple) if size(simple) < size(shown) else ()


def for_intervals(
    claim: Assertion, data: Any, known: Context, used: Sequence[Ground], words: Phrasing
) -> Inline:
    term, cells = claim.difference[0], sum(not cut for cut in data["cuts"])
    if not symbols(term) and (values := _values(claim, known, data.get("bits", BITS), words)):
        return values
    how = f", by interval arithmetic on {cells:,} cell{'s' * (cells != 1)}"
    return (how, _ranges(term, known), Referral.of(used).after(", using "))


def _ranges(term: Term, known: Context) -> Inline:
    ranges = []
    for x in sorted(symbols(term)):
        low, high = known.box.get(x, LINE)
        below: tuple[Term, ...] = (_end(low, "down"), "<=") if isinstance(low, Fraction) else ()
        above = ("<=", _end(high, "up")) if isinstance(high, Fraction) else ()
        if below or above:
            ranges.append(formula(*below, x, *above) if above else formula(x, ">=", below[0]))
    return (" for ", listing(ranges)) if ranges else ()


def _end(end: Fraction, toward: Any) -> Term:
    if max(abs(end.numerator), end.denominator) < 10**6:
        return tidy(number(end))
    near = rounded(end, 6, toward).normalize()
    return near if near > 0 else ("-", near.copy_abs())


def _values(claim: Assertion, known: Context, bits: int, words: Phrasing) -> Inline:
    """The sides of a claim about numbers, to as many digits as tell them apart."""
    left, _, right = words.fact(claim)
    if as_number(left) is not None and as_number(right) is not None:
        return ", by arithmetic"
    sides = [range_of(side, {}, known.ring, bits) for side in (claim.left, claim.right)]
    ends = [end for side in sides for end in (side.lower, side.upper) if isinstance(end, Fraction)]
    for digits in range(4, _MOST_DIGITS + 1) if len(ends) == 4 else ():
        a, a_too, b, b_too = (rounded(end, digits) for end in ends)
        if a == a_too != b == b_too:
            pairs: list[tuple[Term, Decimal]] = [(left, a), (right, b)]
            values = ((formula(x), " ≈ ", y) for x, y in pairs if as_number(x) is None)
            return (", since ", listing(values))
    least = range_of(claim.difference[0], {}, known.ring, bits).lower
    if isinstance(least, Fraction) and least > 0:
        gap = rounded(least, 3, "down")
        return (", since interval arithmetic puts the sides at least ", gap, " apart")
    return ()


def for_trust(data: Any) -> Inline:
    on = quoted(data, "on")
    return f". This step is not replayed: it rests on {on or 'nothing named'}"
