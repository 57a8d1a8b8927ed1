"""Results, the theorem files that state them, and questions about them.

A theorem file is TOML (`theorem_file`). Each entry becomes a `Result` when it is first used
(`entry`), and a `Catalog` holds them by id (`library`). A formula may use results as functions
(`formulas`). It then inherits their assumptions, and by the union bound the sum of their failure
probabilities. `pose` checks the names of a question, puts its values in, and decides which symbols
are variables and which are constants (`question`, `roles`). `sweeps` does so for lists of values.
`typed` gives claims and results to the checker as they were typed.

Here Lemma B.2 supplies the stability γ of Theorem 1:

>>> question = pose(["thm1(gamma=lemB2)"], values={"L": 1, "M": 1})
>>> [use.result.id for use in question.bounds[0].derivation.all_uses]
['thm1', 'lemB2']
>>> question.variables, question.bounds[0].failure
((n, sigma, delta), delta)
"""

from boundcalc.catalog.formulas import Bound
from boundcalc.catalog.library import Catalog, Loadable, builtin, load
from boundcalc.catalog.question import Question, pose
from boundcalc.catalog.result import Derivation, Result, Use

__all__ = [
    "Bound",
    "Catalog",
    "Derivation",
    "Loadable",
    "Question",
    "Result",
    "Use",
    "builtin",
    "load",
    "pose",
]
