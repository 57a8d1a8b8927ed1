"""Each tactic reduces a goal to subgoals that imply it, and succeeds only if all are proved.

>>> from boundcalc.facts import Assumptions
>>> from boundcalc.prover.goal import Goal, Step
>>> from boundcalc.prover.tactics.rewriting import by_cases
>>> from boundcalc.syntax import read_formula, to_text
>>> goal = Goal(read_formula("1 + x - max(1, x)"), Assumptions())
>>> step = by_cases(goal, lambda case: Step(case.claim, "inspection"))
>>> [(to_text(case.where[0]), to_text(case.claim)) for case in step.steps]
[('x ≤ 1', 'x ≥ 0'), ('x ≥ 1', '0 ≤ 1')]
"""
