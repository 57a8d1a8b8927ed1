"""Random regions, and random bounds over them, as text in Python syntax."""

from typing import NamedTuple

from hypothesis import assume
from hypothesis import strategies as st
from orders.enclosures import names
from orders.extremes import Region

import boundcalc as bc

# What may be assumed of each variable beside the large n. Every combination has points.
_LIMITS = {
    "d": [
        (),
        ("d >= 1",),
        ("d >= 2",),
        ("d >= 1", "d <= n"),
        ("d >= 1", "d <= n/2"),
        ("d > 1", "d < n"),
        ("d >= 2", "d <= sqrt(n)"),
        ("d >= 1", "d <= n - 1"),
        ("d >= log(n)",),
    ],
    "delta": [
        ("delta <= 1",),
        ("delta < 1",),
        ("delta <= 1/2",),
        ("delta <= 1/3", "log(1/delta) <= n"),
        ("delta < 1", "delta >= 1/n"),
        ("delta <= 1/n",),
    ],
}
# Quantities that are at least 1 in many regions, and reach it at their edges.
_LARGE = {
    "n": ["n", "sqrt(n)", "log(n)", "n**2", "(n - 1)"],
    "d": ["d", "(n/d)", "(n/d)", "(n*d)", "sqrt(d)"],
    "delta": ["(1/delta)", "(1/delta)", "(n/delta)", "(n*delta)", "log(2/delta)"],
}

# Each is a form in two such quantities, with what one might carelessly take its order to be.
FAMILIES = {
    "rounding": [
        ("floor({x})", "{x}"),
        ("floor({x}/{y})", "{x}/{y}"),
        ("floor({x}/2)", "{x}"),
        ("floor(log({x}))", "log({x})"),
        ("ceiling({x}/{y})", "{x}/{y}"),
        ("ceiling(log({x})/log(2))", "log({x})"),
        ("(ceiling({x}) - 1)", "{x}"),
        ("2**ceiling(log({x}))", "{x}"),
    ],
    "difference": [
        ("({x} - 1)", "{x}"),
        ("(2*{x} - 1)", "{x}"),
        ("(1 - 1/{x})", "1"),
        ("({x} - sqrt({x}))", "{x}"),
        ("({x}*{y} - {y} + 1)", "{x}*{y}"),
        ("({x} + {y} - sqrt({x}*{y}))", "{x} + {y}"),
        ("(sqrt({x} + 1) - sqrt({x}))", "1/sqrt({x})"),
        ("(1/{x} - 1/({x} + {y}))", "1/{x}"),
        ("({x} - log({x}))", "{x}"),
        ("Abs({x} - {y})", "{x} + {y}"),
    ],
    "logarithm": [
        ("log({x})", "log(1 + {x})"),
        ("log({x}*{y})", "log(2*{x}) + log(2*{y})"),
        ("log(1 + {x}/{y})", "{x}/{y}"),
        ("log(1 + 1/{x})", "1/{x}"),
        ("log(exp(1)*{x})", "log({x})"),
        ("log({x} + {y})", "log(n)"),
        ("log(log(3*{x}))", "1"),
        ("(log({x} + {y}) - log({y}))", "log({x})"),
    ],
    "exponential": [
        ("exp({x} + {y})", "exp({x}) + exp({y})"),
        ("exp(-{x} - log({y}))", "exp(-{x})"),
        ("exp({x} + sqrt({x}))", "exp({x})"),
        ("exp(-{x}/{y})", "1/{x}"),
        ("2**(-{x})", "exp(-{x})"),
        ("(exp(1/{x}) - 1)", "1/{x}"),
        ("(1 - exp(-{x}/{y}))", "Min(1, {x}/{y})"),
        ("(1 + 1/{x})**{y}", "exp({y}/{x})"),
        ("{x}**(1/{y})", "1"),
    ],
    "extreme": [
        ("Min({x}, {y})", "{x}*{y}/({x} + {y})"),
        ("Max({x}, 1/{y})", "{x}"),
        ("Max(1, log({x}/{y}))", "log(2*{x})"),
        ("Max({x} - {y}, 1)", "{x}"),
        ("Min(1, sqrt({x}/{y}))", "sqrt({x}/({x} + {y}))"),
        ("sqrt({x} + {y}**2)", "sqrt({x}) + {y}"),
        ("({x} + {y} + sqrt({x}*{y}))", "{x}"),
        ("({x}/{y} + {y}/{x})**(1/3)", "1"),
    ],
}
FAMILIES["mixed"] = [form for forms in FAMILIES.values() for form in forms]
_CONTEXTS = [
    "{a}",
    "{a}",
    "{a}/{b}",
    "{a} + 1/{b}",
    "sqrt({a}/{b})",
    "{a}*{b} + 1",
    "{b}/(1 + {a})",
]


class Claim(NamedTuple):
    bound: str
    guess: str
    region: Region


class Tuning(NamedTuple):
    """The parameter is x. `limits` are the assumptions about it."""

    bound: str
    limits: tuple[str, ...]
    region: Region


@st.composite
def regions(draw):
    others = draw(st.sampled_from([("d",), ("delta",), ("d", "delta")]))
    relations = [r for name in others for r in draw(st.sampled_from(_LIMITS[name]))]
    return Region(("n", *others), tuple(relations))


def _symbols(bound):
    """Those that are left once the formula is read: n/d·d has only n."""
    return {x.name for x in bc.parse(bound).expr.free_symbols}


def _narrowed(region, bound):
    """The region without the variables that the bound does not have."""
    kept = _symbols(bound)
    assume("n" in kept and kept == names(bound))
    relations = tuple(r for r in region.assume if names(r) <= kept)
    return Region(tuple(x for x in region.variables if x in kept), relations)


def _quantities(region):
    return st.sampled_from([x for name in reversed(region.variables) for x in _LARGE[name]])


@st.composite
def claims(draw, family):
    region = draw(regions())
    quantities = _quantities(region)

    def form():
        x, y = draw(st.lists(quantities, min_size=2, max_size=2, unique=True))
        return [f"({text.format(x=x, y=y)})" for text in draw(st.sampled_from(FAMILIES[family]))]

    other = form() if family == "mixed" else [draw(quantities)] * 2
    context = draw(st.sampled_from(_CONTEXTS))
    bound, guess = (context.format(a=a, b=b) for a, b in zip(form(), other, strict=True))
    if "n" not in _symbols(bound):
        bound, guess = f"({bound})/n", f"({guess})/n"
    assume(names(guess) <= names(bound))
    return Claim(bound, guess, _narrowed(region, bound))


_RISING = ["x", "x**2", "sqrt(x)", "x*log(2 + x)", "(exp(x) - 1)", "Max(x, 1)", "ceiling(x)"]
_FALLING = ["1/x", "1/x**2", "1/sqrt(x)", "exp(-x)", "log(1 + 1/x)", "Min(1, 1/x)", "1/(1 + x)"]
_PARAMETER_LIMITS = [(), (), ("x <= 1",), ("x >= 1",), ("x >= 1/n",), ("x >= 1", "x <= n")]


@st.composite
def tunings(draw):
    region = draw(regions())
    shapes = [_RISING, _FALLING, *draw(st.sampled_from([[], [_RISING], [_FALLING]]))]
    terms = [
        draw(st.sampled_from(shape)) + draw(st.sampled_from("*/")) + draw(_quantities(region))
        for shape in shapes
    ]
    bound = " + ".join(terms)
    return Tuning(bound, draw(st.sampled_from(_PARAMETER_LIMITS)), _narrowed(region, bound))
