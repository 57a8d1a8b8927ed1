"""Random claims, judged by numpy on signed numbers, vectors and finite distributions.

A proved claim must hold on random data, and a refuted one must fail on its witness.
"""

from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import boundcalc as bc

norm = np.linalg.norm
WEIGHT = st.sampled_from([-2, -1, 1, 2, 3])
SIZE = st.sampled_from([1, 2, 3, 4, 9])
DRAWS = np.random.default_rng(0)

# Each gives the text of a claim, and its right side less its left.
VECTORS = [
    lambda a, b, c, d: (
        f"norm({a} u + ({b}) v)^2 <= {c} norm(u)^2 + {d} norm(v)^2",
        lambda u, v, s: c * u @ u + d * v @ v - norm(a * u + b * v) ** 2,
    ),
    lambda a, b, c, d: (
        f"norm({a} u + s v)_1 <= {c} norm(u)_1 + {d} abs(s) norm(v)_1",
        lambda u, v, s: c * norm(u, 1) + d * abs(s) * norm(v, 1) - norm(a * u + s * v, 1),
    ),
    lambda a, b, c, d: (
        f"inner({a} u, s v - u) <= {c} s^2 norm(v)^2 + ({b}) norm(u)^2",
        lambda u, v, s: c * s**2 * v @ v + b * u @ u - a * u @ (s * v - u),
    ),
    lambda a, b, c, d: (
        f"s inner(u, v) + ({b}) norm(u) norm(v) <= {c} (1 + s^2) norm(u) norm(v)",
        lambda u, v, s: (c * (1 + s**2) - b) * norm(u) * norm(v) - s * u @ v,
    ),
]
MEANS = [
    lambda a, b, c, d: (
        f"E[{a} X + ({b}) Y]^2 <= {c} E[X^2] + {d} E[Y^2]",
        lambda p, X, Y: c * p @ X**2 + d * p @ Y**2 - (p @ (a * X + b * Y)) ** 2,
    ),
    lambda a, b, c, d: (
        f"{a} E[X Y] + ({b}) E[X] E[Y] <= {c} sqrt(E[X^2] E[Y^2])",
        lambda p, X, Y: c * np.sqrt(p @ X**2 * (p @ Y**2)) - a * p @ (X * Y) - b * p @ X * (p @ Y),
    ),
    lambda a, b, c, d: (
        f"{d} Pr({a} X >= {c}) <= E[abs(X)] + E[Y^2]",
        lambda p, X, Y: p @ abs(X) + p @ Y**2 - d * p @ (a * X >= c),
    ),
    lambda a, b, c, d: (
        f"Pr(X + Y > {c}) <= Pr(X > {a}) + Pr(Y > {b})",
        lambda p, X, Y: p @ (a < X) + p @ (b < Y) - p @ (c < X + Y),
    ),
]


def judged(families, real, samples, at_witness):
    seen = Counter()

    @settings(max_examples=16, derandomize=True, deadline=None)
    @given(st.sampled_from(families), WEIGHT, WEIGHT, SIZE, SIZE)
    def judge(family, a, b, c, d):
        claim, slack = family(a, b, c, d)
        answer = bc.prove(claim, real=[x for x in real if f" {x} " in f" {claim} " or x.isupper()])
        seen[answer.status] += 1
        if answer.status == "proved":
            assert min(slack(*sample) for sample in samples) >= -1e-9, claim
        elif answer.status == "refuted":
            assert slack(*at_witness(answer.witness)) < 0, claim

    judge()
    return seen


def floats(value):
    return np.atleast_1d(np.array(value, dtype=float))


def test_claims_about_vectors():
    samples = [
        (*DRAWS.integers(-3, 4, (2, size)).astype(float), DRAWS.normal())
        for size in (1, 2, 3)
        for _ in range(200)
    ]
    seen = judged(
        VECTORS, "s", samples, lambda w: (floats(w["u"]), floats(w["v"]), float(w.get("s", 1)))
    )
    assert seen["proved"] > 2 < seen["refuted"]


def test_claims_about_distributions():
    samples = [
        (DRAWS.dirichlet(np.ones(size)), *DRAWS.integers(-8, 9, (2, size)) / 2)
        for size in (1, 2, 4)
        for _ in range(200)
    ]

    def outcomes(witness):
        p = floats(witness.get("probabilities", 1))
        return p, *(floats(witness[x]) * np.ones(len(p)) for x in "XY")

    seen = judged(MEANS, "XY", samples, outcomes)
    assert seen["proved"] > 2 < seen["refuted"]
