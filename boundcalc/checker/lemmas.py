"""The standard facts that a proof may cite.

Each `holds` wherever its sides have values and what is `given` holds. It holds with < in place of
≤ where `strict_if` does too.
"""

from typing import NamedTuple


class Lemma(NamedTuple):
    holds: str
    given: tuple[str, ...] = ()
    strict_if: str | None = None
    whole: tuple[str, ...] = ()  # The variables that must be whole numbers.


LEMMAS = {
    # Monotone functions. The last undoes a power: if u > v ≥ 0, then uᵏ > vᵏ.
    "log increases": Lemma("log(u) <= log(v)", ("u <= v",), "u < v"),
    "exp increases": Lemma("exp(u) <= exp(v)", ("u <= v",), "u < v"),
    "ceiling increases": Lemma("ceiling(u) <= ceiling(v)", ("u <= v",)),
    "floor increases": Lemma("floor(u) <= floor(v)", ("u <= v",)),
    "powers increase": Lemma("u**k <= v**k", ("k > 0", "u >= 0", "u <= v"), "u < v"),
    "roots increase": Lemma("u <= v", ("k > 0", "v >= 0", "u**k <= v**k"), "u**k < v**k"),
    # Tangents: exp is convex and log is concave. uᵏ is convex for k ≥ 1, and concave for k ≤ 1.
    "tangent of exp": Lemma("1 + u <= exp(u)", (), "u != 0"),
    "tangent of log": Lemma("log(u) <= u - 1", (), "u != 1"),
    "Bernoulli": Lemma("1 + k*(u - 1) <= u**k", ("u >= 0", "k >= 1")),
    "Bernoulli reversed": Lemma("u**k <= 1 + k*(u - 1)", ("u >= 0", "k >= 0", "k <= 1")),
    # Taylor's theorem: the remainders exp(ξ)·u³/6 and exp(ξ)·u⁴/24 are not negative.
    "Taylor of degree 2": Lemma("1 + u + u**2/2 <= exp(u)", ("u >= 0",), "u > 0"),
    "Taylor of degree 3": Lemma("1 + u + u**2/2 + u**3/6 <= exp(u)", (), "u != 0"),
    # log u is the integral of the convex 1/t over [1, u] (Hermite and Hadamard).
    "midpoint rule": Lemma("2*(u - 1)/(u + 1) <= log(u)", ("u >= 1",), "u > 1"),
    "trapezoid rule": Lemma("log(u) <= (u - 1/u)/2", ("u >= 1",), "u > 1"),
    # The relative entropy of two coins. It is the integral of (t − u)/(t(1 − t)) from u to v. The
    # last follows from (v − u)² ≤ 2v·kl(u, v) for v ≥ u, by solving for v.
    "Pinsker": Lemma("2*(u - v)**2 <= kl(u, v)"),
    "refined Pinsker": Lemma("(u - v)**2/(2*Max(u, v)) <= kl(u, v)"),
    "Bernstein's bound": Lemma("3*(u - v)**2/(2*u + 4*v) <= kl(u, v)"),
    "chi-square bound": Lemma("kl(u, v) <= (u - v)**2/(v*(1 - v))"),
    "kl is monotone in q": Lemma("kl(u, v) <= kl(u, k)", ("(v - u)*(k - v) >= 0",), "v != k"),
    "kl is monotone in p": Lemma("kl(v, k) <= kl(u, k)", ("(v - u)*(k - v) >= 0",), "u != v"),
    "inverse of kl": Lemma("v <= u + sqrt(2*u*k) + 2*k", ("kl(u, v) <= k",)),
    # log Γ is convex. Stirling's remainder falls to 0, and lies between Robbins' terms.
    "Gamma increases": Lemma("Gamma(u) <= Gamma(v)", ("u >= 3/2", "u <= v"), "u < v"),
    "Gamma is log-convex": Lemma(
        "Gamma(u + k*(v - u)) <= Gamma(u)**(1 - k)*Gamma(v)**k", ("k >= 0", "k <= 1")
    ),
    "Stirling from below": Lemma("sqrt(2*pi/u)*(u/e)**u < Gamma(u)"),
    "Stirling from 1 on": Lemma("Gamma(u) <= e*(u/e)**u/sqrt(u)", ("u >= 1",), "u > 1"),
    "Robbins from below": Lemma("sqrt(2*pi/u)*(u/e)**u*exp(1/(12*u + 1)) < Gamma(u)", ("u >= 1",)),
    "Robbins from above": Lemma("Gamma(u) < sqrt(2*pi/u)*(u/e)**u*exp(1/(12*u))"),
    # For k ≥ 1, binomial(u, k)/uᵏ rises in u from 1/kᵏ to 1/k!. The last holds for all real u and
    # k since log x! − x log x + x is concave and 0 at 0, and so subadditive.
    "binomial from below": Lemma("(u/k)**k <= binomial(u, k)", ("k >= 1", "k <= u")),
    "binomial from above": Lemma("binomial(u, k) <= u**k/factorial(k)", ("k >= 1", "k <= u")),
    "binomial theorem": Lemma(
        "binomial(u, k)*v**k*(1 - v)**(u - k) <= 1", ("k >= 0", "k <= u", "v > 0", "v < 1")
    ),
    # Definitions.
    "ceiling from below": Lemma("u <= ceiling(u)"),
    "ceiling from above": Lemma("ceiling(u) < u + 1"),
    "floor from below": Lemma("u - 1 < floor(u)"),
    "floor from above": Lemma("floor(u) <= u"),
    "minimum": Lemma("Min(u, v) <= u"),
    "maximum": Lemma("u <= Max(u, v)"),
    "absolute value": Lemma("u <= Abs(u)"),
    "whole numbers": Lemma("u + 1 <= v", ("u < v",), whole=("u", "v")),
}
