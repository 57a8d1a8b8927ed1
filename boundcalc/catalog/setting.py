"""A question as the engine for orders takes it."""

from boundcalc.catalog.question import Question
from boundcalc.expr.nodes.binders import whole_limits
from boundcalc.orders.setting import Setting


def order_setting(question: Question) -> Setting:
    """What O() means in the question: its variables, the large one, and the assumptions."""
    assume = (*question.assume, *question.regime)
    # In a bare formula a symbol is just positive. Only a file or --whole makes it at least 1.
    own = {name for bound in (*question.originals, *question.bounds) for name in bound.declared}
    declared = own.union(question.catalog.symbols) if own else own
    whole = declared | question.domains.whole | whole_limits(*(x.expr for x in question.bounds))
    integers = frozenset(x for x in question.integers if x.name in whole)
    constants = frozenset(question.constants)
    return Setting(question.variables, question.large, assume, integers, constants)
