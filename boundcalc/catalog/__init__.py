"""Results, theorem files and substitution."""

from boundcalc.catalog.derivation import Derivation, Use
from boundcalc.catalog.formulas import Bound
from boundcalc.catalog.library import Catalog, Loadable, builtin, load
from boundcalc.catalog.question import Question, pose
from boundcalc.catalog.result import Result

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
