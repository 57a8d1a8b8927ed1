"""What the checker sees is so at points, where an independent evaluator can tell."""

import math
from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from checker import points
from checker.points import NOISE, NoValue, Unsure, holds, is_close, rounded, sign, value
from checker.proofs import case, step
from hypothesis import given, settings
from hypothesis import strategies as st

from boundcalc.checker import check
from boundcalc.checker.calculus import BITS, derivative, lower_bound, range_of
from boundcalc.checker.context import Context, Unmet
from boundcalc.checker.lemmas import LEMMAS
from boundcalc.checker.polynomials import Ring, as_term
from boundcalc.checker.terms import TooLarge, read_fact, read_term, substituted, write


def sampled(count):
    """Runs a property of a random generator, and fails if it seldom gets to assert anything."""

    def decorate(examine):
        def test():
            reached = []

            @settings(max_examples=count)
            @given(st.randoms(use_true_random=True))
            def run(random):
                with suppress(Unsure, TooLarge):
                    reached.append(bool(examine(random)))

            run()
            assert sum(reached) >= count // 10

        test.examine = examine
        return test

    return decorate


def context_at(random, texts, at):
    facts = points.true_facts(random, texts, at, random.randrange(6))
    return Context(Ring(), "n").assuming(*map(read_fact, facts)), facts


def with_a_value(known, text, at):
    """The context with the needs of the formula, or None if one of them fails at the point."""
    while True:
        assert not known.is_empty
        try:
            known.normal(read_term(text))
            return known
        except Unmet as unmet:
            if not holds(str(unmet.need), at):
                if unmet.is_necessary:
                    with pytest.raises(NoValue):
                        value(text, at)
                return None
            known = known.assuming(unmet.need)


@sampled(80)
def test_a_context_keeps_each_point_at_which_its_facts_hold(random):
    at = points.point(random)
    known, facts = context_at(random, points.formulas(random, 4), at)
    assert not known.is_empty, (facts, at)
    assert all(low <= at[x] <= high for x, (low, high) in known.box.items()), (facts, at)
    assert all(sign(value(write(term), at)) in signs for term, signs in known.facts.items())
    return facts


@sampled(60)
def test_normal_forms_keep_the_value(random):
    at, texts = points.point(random), points.formulas(random, 7)
    known, facts = context_at(random, texts, at)
    for text in texts:
        if (known := with_a_value(known, text, at)) is None:
            return False
        term = read_term(text)
        for p in (known.normal(term), known.product(term), known.ring.factored(known.normal(term))):
            assert is_close(value(write(as_term(p)), at), value(text, at)), (text, facts, at)
    return True


@pytest.mark.parametrize("text", ["sqrt(x**2*y)", "(-x**2*y**3)**(3/2)", "sqrt(Abs(x)*(y - 1))"])
@pytest.mark.parametrize("y", [-2, 2])
def test_a_root_is_not_split_beside_a_factor_that_may_be_zero(text, y):
    known = Context(Ring()).assuming(read_fact(f"{text} >= 0"))
    at = {"x": Fraction(0), "y": Fraction(y)}
    assert value(write(as_term(known.normal(read_term(text)))), at) == 0


def test_the_mean_value_form_loses_the_steepest_slope_over_half_the_width():
    term, box = read_term("x**2"), {"x": (Fraction(-1), Fraction(3))}
    assert lower_bound(term, {"x": derivative(term, "x")}, box, Ring(), BITS) == 1 - 6 * 2


@sampled(50)
def test_signs_hold_the_true_sign(random):
    at, texts = points.point(random), points.formulas(random, 7)
    known, facts = context_at(random, texts, at)
    for text in [*texts, *(f"{text} - {random.choice(texts)}" for text in texts)]:
        with suppress(Unmet, Unsure):
            signs = known.signs(read_term(text))
            assert sign(value(text, at)) in signs, (text, facts, at)
        if wider := with_a_value(known, text, at):
            known = wider
            with suppress(Unsure):
                assert sign(value(text, at)) in known.signs(read_term(text)), (text, facts, at)
    return facts


@sampled(40)
def test_what_is_seen_to_be_whole_is_whole(random):
    at, texts = points.point(random), points.formulas(random, 5, names="nnx")
    known, facts = context_at(random, texts, at)
    valued = ((text, with_a_value(known, text, at)) for text in texts)
    whole = [text for text, inside in valued if inside and inside.is_whole(read_term(text))]
    assert all(value(text, at).denominator == 1 for text in whole), (facts, at)
    return whole


@sampled(100)
def test_ranges_and_lower_bounds_hold_the_value(random):
    at, text = points.point(random), points.formulas(random, 5)[-1]
    term, box = read_term(text), points.box_around(random, at)
    try:
        true = rounded(value(text, at))
    except NoValue:
        return False
    found = range_of(term, box, Ring())
    assert rounded(found.lower) - NOISE <= true <= rounded(found.upper) + NOISE, (text, box, at)
    slopes = {x: slope for x in at if (slope := derivative(term, x)) is not None}
    assert rounded(lower_bound(term, slopes, box, Ring(), BITS)) - NOISE <= true, (text, box, at)
    return found.lower > -math.inf


@sampled(100)
def test_a_derivative_is_the_limit_of_difference_quotients(random):
    at, text = points.point(random), points.formulas(random, 5, names="xxy")[-1]
    if (slope := derivative(read_term(text), "x")) is None:
        return False
    step = Fraction(1, 10**25)
    try:
        found = rounded(value(write(slope), at))
        low, middle, high = (value(text, {**at, "x": at["x"] + k * step}) for k in (-1, 0, 1))
    except NoValue:
        return False
    for a, b in ((low, middle), (middle, high)):
        quotient = (rounded(b) - rounded(a)) / rounded(step)
        assert abs(quotient - found) < 1e-3 * (1 + abs(found)), (text, at)
    return found


@sampled(60)
def test_a_term_reads_back_from_its_spelling_and_means_what_python_reads(random):
    at, (inner, *_, text) = points.point(random), points.formulas(random, 6)
    term = read_term(text)
    for each in (term, substituted(term, {"x": read_term(inner)})):
        assert read_term(write(each)) == each
    try:
        true = value(text, at)
    except NoValue:
        return False
    assert is_close(value(write(term), at), true)
    return True


@pytest.mark.parametrize("name", LEMMAS)
def test_each_lemma_holds_on_a_grid(name):
    lemma, met = LEMMAS[name], 0
    grid = [*map(Fraction, ["-3", "-1", "-1/2", "0", "1/2", "0.99", "1", "1.01", "3/2", "2", "9"])]
    if "kl" in lemma.holds + "".join(lemma.given):
        grid = [*map(Fraction, ["0", "0.001", "0.1", "0.49", "1/2", "0.99", "1"])]
    used = [x for x in "uvk" if x in " ".join([lemma.holds, *lemma.given]).replace("*", " ")]
    for values in product(grid, repeat=len(used)):
        at = dict(zip(used, values, strict=True))
        if any(at[x].denominator > 1 for x in lemma.whole):
            continue
        with suppress(NoValue, Unsure):
            for side in lemma.holds.replace("<=", "<").split(" < "):
                value(side, at)
            if all(holds(condition, at) for condition in lemma.given):
                met += 1
                assert holds(lemma.holds, at), at
                if lemma.strict_if and holds(lemma.strict_if, at):
                    assert holds(lemma.holds.replace("<=", "<"), at), at
    assert met >= 5


def attempts(random, texts, f):
    """Claims, each with a proof that is well formed and may well be wrong."""
    a, b, c = (random.choice([*texts, *"xyn01"]) for _ in range(3))
    op = random.choice(["<", "<="])
    claim = f"{a} {op} {b}"
    yield step(claim, "sum", terms=[c], factor=random.choice(["1", c]))
    yield step(claim, "intervals", cuts=[f"{random.choice('xyn')} <= 1/2", "", ""])
    orders = random.choice([("<", ">"), ("<=", ">"), ("<", "==", ">"), ("==", "!="), ("==", ">")])
    left = random.choice([c, "x"])
    yield step(claim, "cases", *(case(f"{left} {o} 0") for o in orders))
    yield step(claim, "substitution", case(f"x == {c}"))
    name, at = random.choice(sorted(LEMMAS)), {"u": a, "v": b, "k": c}
    instance = read_fact(LEMMAS[name].holds).at({x: read_term(text) for x, text in at.items()})
    yield step(str(instance._replace(op=op)), "lemma", lemma=name, at=at)
    ends = [write(substituted(read_term(f), {"t": read_term(end)})) for end in (a, b)]
    between = case(f"{a} < t", f"t < {b}")
    for (low, high), slope in product((ends, ends[::-1]), (">", ">=", "<", "<=")):
        yield step(f"{low} {op} {high}", "mean value", between, function=f, slope=slope)


@sampled(25)
def test_no_random_proof_of_a_claim_that_fails_at_a_point_is_accepted(random):
    at, texts = points.point(random), points.formulas(random, 3)
    widening = ["positive", "nonnegative", "real"]
    domains = {x: random.choice(widening[1 - sign(c) :]) for x, c in at.items()}
    may_lack_a_value = any(domains[x] == "nonnegative" and c == 0 for x, c in at.items())
    assume = points.true_facts(random, texts, at, 5)
    typed = {"assume": assume, "values": {}, "domains": domains, "integers": ["n"]}
    tried = 0
    for proof in attempts(random, texts, points.formulas(random, 3, names="ttx")[-1]):
        with suppress(Unsure):
            left, _, right = read_fact(proof["claim"])
            has_values = all(holds(f"0*({write(side)}) == 0", at) for side in (left, right))
            if not holds(proof["claim"], at) and (has_values or not may_lack_a_value):
                tried += 1
                ruling = check({**typed, "claim": proof["claim"]}, proof)
                assert ruling.status == "rejected", (typed, proof, at)
    return tried
