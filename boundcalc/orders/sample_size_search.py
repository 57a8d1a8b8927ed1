"""The limit in which a sample size is sought: as the unknown grows, or with it held in range."""

from dataclasses import replace

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.orders.outcome import Outcome, run_search
from boundcalc.orders.sample_size import ThresholdOrder, find_threshold, is_free_to_shrink
from boundcalc.orders.setting import Setting


def threshold_outcome(
    expr: sp.Expr,
    unknown: sp.Symbol,
    target: sp.Expr,
    setting: Setting,
    is_size: bool,
    timeout: float | None,
) -> Outcome[ThresholdOrder]:
    """The order of the threshold of `expr <= target`. `is_size`: the unknown is such as n or T."""
    tracked = [unknown, *setting.variables, *sorted(target.free_symbols, key=str)]
    setting = replace(setting, variables=tuple(dict.fromkeys(tracked)))
    settings = [] if unknown == setting.large else [setting]
    if unknown == setting.large or is_size:
        # A sample size is asked for a small target, and only then is log(1/ε) positive.
        small = [Relation(target, "<=", sp.exp(-1))] if is_free_to_shrink(target, setting) else []
        settings.insert(0, replace(setting, large=unknown).assuming(*small))
    outcomes = list[Outcome[ThresholdOrder]]()
    for each in settings:  # T may be asked for as a least value, or as a largest one.
        outcomes.append(
            run_search(each, lambda s: find_threshold(expr, unknown, target, s), timeout)
        )
        if outcomes[-1].reason is None:
            break
    return outcomes[0] if outcomes[-1].reason else outcomes[-1]
