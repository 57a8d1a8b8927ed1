"""The functions that have no derivative, whatever sympy gives for one."""

import sympy as sp

JUMPS = (sp.ceiling, sp.floor)
CORNERS = (sp.Min, sp.Max, sp.Abs)


def is_smooth(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Whether no ceiling, floor, minimum, maximum or absolute value depends on `x`."""
    return not any(part.has(x) for part in expr.atoms(*JUMPS, *CORNERS))
