"""What each answer shows: its JSON, its document, and its table or figure.

A view is a function of a `Question` and of an engine's frozen result. It asks no further question,
and leaves the format to `report`: it returns a dict for JSON, or the blocks of `report.document`.
The answers of `api` call the views, and the views never import `api`.

The search for a rate ends in an `Outcome`, which one view turns into blocks and a renderer into
text:

>>> from boundcalc.catalog.question import ask
>>> from boundcalc.catalog.setting import order_setting
>>> from boundcalc.orders import find_rate
>>> from boundcalc.orders.outcome import run_search
>>> from boundcalc.report import text
>>> from boundcalc.views.orders import rate_document
>>> question = ask(["3/n + 5/n^2"])
>>> bound = question.bounds[0].expr
>>> outcome = run_search(order_setting(question), lambda s: find_rate(bound, s), timeout=None)
>>> print(text.render(rate_document(question, outcome, soft=False, explain=False)))
bound  3/n + 5/n²
rate   O(1/n)
<BLANKLINE>
For large n.
"""
