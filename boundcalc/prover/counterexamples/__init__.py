"""The search for a counterexample: sample points, then coordinate descent over all magnitudes.

>>> from fractions import Fraction
>>> from boundcalc.facts import Assumptions
>>> from boundcalc.prover.counterexamples.descent import descend
>>> from boundcalc.prover.goal import Allowance, Goal
>>> from boundcalc.syntax import read_formula
>>> goal = Goal(read_formula("200 - log2(x)"), Assumptions())
>>> descend(goal, {"x": Fraction(1)}, goal.slack.free_symbols, Allowance(100))["x"] > 2**200
True
"""
