"""What a simulation observed, against the bound, over n."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boundcalc.report.figures import style
from boundcalc.simulation.checks import SampleCheck
from boundcalc.simulation.series import Series

_MARKERS = "osD^v"


def _positive(checks: Sequence[SampleCheck], values: Sequence[float | None]) -> tuple[Any, Any]:
    """Log axes have no place for the others."""
    points = sorted((c.n, y) for c, y in zip(checks, values, strict=True) if y and y > 0)
    return [n for n, _ in points], [y for _, y in points]


def _draw(axes: Axes, series: Series, index: int) -> None:
    checks = series.checks
    look = {"color": style.line(index)["color"], "marker": _MARKERS[index % len(_MARKERS)]}
    kind = "rate" if checks[0].bound is None else "bound"
    stated = _positive(checks, [c.rate if c.bound is None else c.bound for c in checks])
    observed = _positive(checks, [check.observed for check in checks])
    name = style.label(series.problem)
    axes.plot(*stated, label=f"{name}: {kind}", linestyle="--", markerfacecolor="white", **look)
    axes.plot(*observed, label=f"{name}: observed", **look)


def observed_against_bound(title: str, quantity: str, series: Sequence[Series]) -> Figure:
    with style.canvas() as (figure, axes):
        axes.set(xscale="log", yscale="log", xlabel="sample size $n$")
        axes.set(title=style.label(title), ylabel=style.label(quantity))
        for index, each in enumerate(series):
            _draw(axes, each, index)
        broken = [c for each in series for c in each.checks if c.verdict == "violated"]
        if broken:
            points = _positive(broken, [check.observed for check in broken])
            axes.plot(*points, "x", color="black", markersize=7, label="violated")
        if series:
            style.legend(axes)
    return figure
