"""A long sum is pruned part by part. That changes the work, and not the rate."""

import random

import pytest

import boundcalc as bc
from boundcalc.orders.forms import checker, monomials
from boundcalc.orders.paths import search

TERMS = {
    "logs": (lambda i, j: f"n^({i}/3) log(n)^{j}", []),
    "two variables": (lambda i, j: f"n^{i} m^{j}", []),
    "tied variables": (lambda i, j: f"n^{i} m^{j}", ["1 <= m <= n"]),
    "terms of one order": (lambda i, j: f"n^{i} m^{5 - i + j % 2}", ["n <= m <= 2 n"]),
    "minima": (lambda i, j: f"min(n^{i}, m^{j + 1})", ["m >= 1"]),
    "a symbolic exponent": (lambda i, j: f"n^({i} - {i} a)/log(n)^{j}", []),
}


def rates(text, assume):
    search._opened.cache_clear()
    answer = bc.rate(text, assume=assume, vars="n,m" if "m" in text else "n")
    assert answer.to_dict()["status"] == "proved"
    return answer.cases


@pytest.mark.parametrize("kind", TERMS)
def test_the_rate_is_the_one_that_comparing_all_terms_gives(kind, monkeypatch):
    term, assume = TERMS[kind]
    pairs = random.Random(kind).sample([(i, j) for i in range(6) for j in range(6)], 26)
    text = " + ".join(term(*pair) for pair in pairs)
    monkeypatch.setattr(monomials, "_MOST_TERMS_UNDIVIDED", 5)
    divided = rates(text, assume)
    monkeypatch.setattr(monomials, "_MOST_TERMS_UNDIVIDED", 10**6)
    assert divided == rates(text, assume)


def test_no_incomparable_term_is_lost():
    text = " + ".join(f"n^{k} m^{900 - k * k}" for k in range(1, 30))
    assert bc.rate(text, vars="n,m").expr == bc.parse(text).expr


@pytest.mark.parametrize(
    "term",
    [
        lambda k: f"n^({k}/7)",
        lambda k: f"(-1)^{k} n^{k}",
        lambda k: f"n^{k % 7} m^{k // 7}",
    ],
    ids=["powers", "signs", "grid"],
)
def test_the_pairs_of_terms_in_certificates_grow_about_linearly(term, monkeypatch):
    confirm, pairs = checker.confirm, []

    def counted(certificate, has_sign):
        pairs[-1] += len(certificate.left) * len(certificate.right)
        return confirm(certificate, has_sign)

    monkeypatch.setattr(checker, "confirm", counted)
    for count in (50, 200):
        pairs.append(0)
        rates(" + ".join(map(term, range(1, count + 1))), [])
    assert pairs[1] <= 8 * pairs[0]
