"""Runs of a recursion in plain Python, from its text. They share no code with the product."""

import math
import re

import sympy as sp

_WORDS = {name: sp.Symbol(name) for name in ("beta", "gamma", "lam", "C", "N", "S", "E")}


def formula(text):
    """Of Python's syntax, with x for a[t]."""
    return sp.sympify(re.sub(r"a\[t\]", "x", str(text)), _WORDS)


def function(text, values, *names):
    expr = formula(text)
    given = {x: sp.nsimplify(values[x.name]) for x in expr.free_symbols if x.name not in names}
    return sp.lambdify([sp.Symbol(name) for name in names], expr.subs(given), "math")


def value(text, values):
    return function(text, values)()


def highest(step, start, values, last, shares=(0, 1)):
    """The most that each a[t] can be, if every entry is one of these shares of its own most."""
    following = function(step.split("=")[1], values, "t", "x")
    first, most = (value(part, values) for part in re.match(r"a\[(.*)\] <?= (.*)", start).groups())
    found = {int(first): most}
    for t in range(int(first), last):
        found[t + 1] = most = max(following(t, most * share) for share in shares)
        if not 0 <= most < math.inf:
            break
    return found
