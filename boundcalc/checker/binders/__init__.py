"""Sums, products and integrals of explicit terms.

Each of the `rules` reduces a statement that has them to other statements, its obligations. In the
end these have none, and the ordinary rules apply. `obligations` makes the statements, `limits`
finds the limit of a term, and `table` has the standard series and integrals.

>>> from boundcalc.checker.binders.rules import obligations
>>> from boundcalc.checker.polynomials import Ring
>>> from boundcalc.checker.statement import Proposition
>>> typed = {"claim": "sum(1/t, t, 1, T) <= 1 + log(T)", "assume": [], "values": {}}
>>> statement = Proposition.read(typed | {"domains": {"T": "positive"}, "integers": ["T"]})
>>> data = {"variable": "t", "bound": "1 + log(t)", "first": 1}
>>> [str(each.claim) for each in obligations(statement, "induction", data, Ring())]
['(1 + log(t - 1)) + 1/t <= 1 + log(t)']
"""
