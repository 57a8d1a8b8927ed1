"""The standard series and integrals that a proof may cite. Each has a value where it is `given`."""

from boundcalc.checker.lemmas import Lemma

_SAUER = "sum(binomial(n, t), t, 0, d)"
_MASS = "binomial(n, t)*u**t*(1 - u)**(n - t)"

TABLE = {
    "Euler's value of ζ(2)": Lemma("sum(1/t**2, t, 1, inf) == pi**2/6"),
    "Euler's value of ζ(4)": Lemma("sum(1/t**4, t, 1, inf) == pi**4/90"),
    "Euler's sum of odd squares": Lemma("sum(1/(2*t - 1)**2, t, 1, inf) == pi**2/8"),
    "the exponential series": Lemma("sum(u**t/factorial(t), t, 0, inf) == exp(u)", ("u != 0",)),
    "the logarithmic series": Lemma("sum(u**t/t, t, 1, inf) == -log(1 - u)", ("u >= -1", "u < 1")),
    "the binomial theorem": Lemma(
        "sum(binomial(n, t)*u**t, t, 0, n) == (1 + u)**n", ("n >= 0", "u != 0"), whole=("n",)
    ),
    "the derivative of the binomial theorem": Lemma(
        "sum(t*binomial(n, t)*u**t, t, 0, n) == n*u*(1 + u)**(n - 1)",
        ("n >= 0", "u > 0"),
        whole=("n",),
    ),
    # The sum counts the subsets of at most d among n things. By the binomial theorem it is at most
    # (1 + d/n)ⁿ·(n/d)ᵈ, and each subset is the set of entries of a list of d things or blanks.
    "Sauer's bound": Lemma(f"{_SAUER} <= (e*n/d)**d", ("1 <= d", "d <= n"), whole=("n", "d")),
    "counting lists": Lemma(f"{_SAUER} <= (n + 1)**d", ("0 <= d", "d <= n"), whole=("n", "d")),
    # By the binomial theorem too, with the terms weighted by the best power.
    "Chernoff's bound below the mean": Lemma(
        f"sum({_MASS}, t, 0, d) <= exp(-n*kl(d/n, u))", ("n > 0", "d <= n*u"), whole=("n",)
    ),
    "Chernoff's bound above the mean": Lemma(
        f"sum({_MASS}, t, d, n) <= exp(-n*kl(d/n, u))", ("n > 0", "n*u <= d"), whole=("n",)
    ),
    "Euler's integral for Γ": Lemma(
        "integral(t**(u - 1)*exp(-v*t**k), t, 0, inf) == Gamma(u/k)/(k*v**(u/k))",
        ("u > 0", "v > 0", "k > 0"),
    ),
    "Euler's integral of logarithms": Lemma(
        "integral(log(k/t)**u, t, 0, k) == k*Gamma(u + 1)", ("u > 0", "k > 0")
    ),
    "the beta integral": Lemma(
        "integral(t**(u - 1)*(k - t)**(v - 1), t, 0, k)"
        " == k**(u + v - 1)*Gamma(u)*Gamma(v)/Gamma(u + v)",
        ("u > 0", "v > 0", "k > 0"),
    ),
    "the Gaussian integral": Lemma(
        "integral(exp(u*t - v*t**2), t, -inf, inf) == sqrt(pi/v)*exp(u**2/(4*v))", ("v > 0",)
    ),
    "the limit of the arctangent": Lemma(
        "integral(1/(1 + u*t**2), t, 0, inf) == pi/(2*sqrt(u))", ("u > 0",)
    ),
}
