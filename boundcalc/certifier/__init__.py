"""Finds proofs in the checker's rules. Nothing here is trusted: the checker replays the result.

A goal is worked backwards, in the checker's own normal form. `search` tries the moves by iterative
deepening, and float `samples` prune the subgoals that are false. `multipliers` writes a goal as a
sum of products of the facts in the `pool`, by linear programming. `algebra`, `splitting`,
`functions`, `jensen`, `slopes`, `pieces` and `cells` reduce it to others. `analysis` is a second
order of the same moves, which follows the plainest derivative among the `sections` of a goal, from
one of its `zeros`.

>>> from boundcalc.checker.polynomials import Ring
>>> from boundcalc.checker.statement import Proposition
>>> typed = {"claim": "x*y <= x + y", "assume": ["y < 1"], "values": {}}
>>> typed["domains"] = {"x": "positive", "y": "positive"}
>>> statement = Proposition.read(typed)
>>> draft = RuleSearch().deepening(Draft.of(statement, Ring()), statement.claim, 1)
>>> found = RuledProof.of(typed, draft.as_step(statement.claim))
>>> found.root["data"], found.ruling.status
({'terms': ['x*(1 - y)']}, 'checked')
"""

from boundcalc.certifier.analysis import CalculusSearch
from boundcalc.certifier.certificate import RuledProof
from boundcalc.certifier.draft import Draft, Inference
from boundcalc.certifier.search import RuleSearch

__all__ = ["CalculusSearch", "Draft", "Inference", "RuleSearch", "RuledProof"]
