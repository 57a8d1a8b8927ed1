"""The three kinds of figure, drawn from numbers that have already been computed."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from numpy.typing import NDArray

from boundcalc.report.document import Inline, joined, leaves
from boundcalc.report.figures.style import NOTE, canvas, label, legend, line
from boundcalc.report.wrapping import leaf_text

Array = NDArray[np.float64]

_BACKED: dict[str, Any] = {"bbox": {"facecolor": "white", "edgecolor": "none", "pad": 0.6}}


class Frame(NamedTuple):
    """What stands around the curves."""

    x: Inline
    y: Inline
    title: Sequence[Inline]  # Its parts, between which it may break.


class Curve(NamedTuple):
    """NaN leaves a gap."""

    name: Inline
    x: Array
    y: Array


class Mark(NamedTuple):
    note: Inline
    x: float
    y: float


def _title(parts: Sequence[Inline]) -> str:
    lines: list[list[Inline]] = [[]]
    for part in parts:
        if lines[-1] and sum(len(leaf_text(x)) for x, _ in leaves([*lines[-1], part])) > 44:
            lines.append([])
        lines[-1].append(part)
    return ",\n".join(label(joined(line, ",  ")) for line in lines)


def _frame(axes: Axes, frame: Frame) -> None:
    axes.set_xlabel(label(frame.x), labelpad=2)
    axes.set_ylabel(label(frame.y))
    axes.set_title(_title(frame.title))
    axes.margins(x=0)
    legend(axes)


def _log_axes(axes: Axes) -> None:
    axes.set(xscale="log", yscale="log")
    axes.margins(x=0)
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        if high > 1e4 * low:
            axis.set_minor_locator(NullLocator())


def _place(axes: Axes, mark: Mark) -> tuple[float, float]:
    """Where the mark lies, from 0 to 1 along each axis."""
    axes.get_xlim()  # Reading a limit brings the transforms up to date.
    x, y = axes.transAxes.inverted().transform(axes.transData.transform((mark.x, mark.y)))
    return float(x), float(y)


def _drop_line(axes: Axes, mark: Mark, marker: str) -> None:
    """A dot, and a line down to the axis with the note at its foot."""
    across, up = _place(axes, mark)
    axes.axvline(mark.x, ymax=up, color="0.35", linewidth=0.5, zorder=1.5)
    axes.plot(
        mark.x, mark.y, marker, color="black", markerfacecolor="white", zorder=5, clip_on=False
    )
    leftward = across > 0.5
    axes.annotate(
        label(mark.note),
        (across, 0),
        (-3 if leftward else 3, 4),
        xycoords="axes fraction",
        textcoords="offset points",
        horizontalalignment="right" if leftward else "left",
        verticalalignment="bottom",
        **NOTE,
    )


def _shade_vacuous(axes: Axes) -> None:
    low, high = axes.get_ylim()
    if high <= 1:
        return
    # Leave the word room above the line.
    high = max(high, (high / low) ** 0.12)
    axes.axhspan(max(1, low), high, color="0.92", linewidth=0, zorder=0)
    axes.set_ylim(low, high)
    rising = any(np.nan_to_num(c.get_ydata())[-1] > math.sqrt(high) for c in axes.lines)  # type: ignore[call-overload]
    axes.text(
        0.03 if rising else 0.98,
        0.97,
        label("vacuous (≥ 1)"),
        transform=axes.transAxes,
        horizontalalignment="left" if rising else "right",
        verticalalignment="top",
        **NOTE,
    )


def bounds_figure(
    frame: Frame, curves: Sequence[Curve], crossover: Mark | None, vacuous: bool
) -> Figure:
    """Bounds on log axes, with the crossover and the region above 1 marked."""
    with canvas() as (figure, axes):
        for index, curve in enumerate(curves):
            axes.plot(curve.x, curve.y, label=label(curve.name), **line(index))
        _log_axes(axes)
        if vacuous:
            _shade_vacuous(axes)
        if crossover:
            _drop_line(axes, crossover, "o")
        _frame(axes, frame)
    return figure


def terms_figure(frame: Frame, total: Curve, terms: Sequence[Curve], best: Mark | None) -> Figure:
    """A bound and its terms against a parameter, with the optimum marked."""
    with canvas() as (figure, axes):
        axes.plot(total.x, total.y, label=label(total.name), linewidth=1.8, **line(0))
        for index, term in enumerate(terms, 1):
            axes.plot(term.x, term.y, label=label(term.name), linewidth=1, **line(index))
        _log_axes(axes)
        least, most = np.nanmin(total.y), np.nanmax(total.y)
        span = max(most / least, 10)
        axes.set_ylim(least / span**0.8, most * span**0.1)
        if best:
            _drop_line(axes, best, "o")
        _frame(axes, frame)
    return figure


def _name_piece(axes: Axes, piece: Curve, above: bool, colour: str) -> None:
    """Write a piece's rate beside its middle, on the side away from its slope."""
    middle = len(piece.x) // 2
    slope = np.sign(round(piece.y[-1] - piece.y[0], 9)) * (1 if above else -1)
    axes.annotate(
        label(piece.name),
        (piece.x[middle], piece.y[middle]),
        (-2 * slope, 3 if above else -4),
        textcoords="offset points",
        horizontalalignment=("left", "center", "right")[int(slope) + 1],
        verticalalignment="bottom" if above else "top",
        **NOTE | {"color": colour},
    )


def exponents_figure(frame: Frame, bounds: Sequence[tuple[Inline, Sequence[Curve]]]) -> Figure:
    """The exponent of each bound's rate. Each has a piece for each case, named by its rate."""
    with canvas() as (figure, axes):
        heights = [np.mean([piece.y.mean() for piece in pieces]) for _, pieces in bounds]
        for index, (name, pieces) in enumerate(bounds):
            x, y = (np.concatenate(axis) for axis in zip(*(p[1:] for p in pieces), strict=True))
            axes.plot(x, y, label=label(name), **line(index))
            for piece in pieces[1:]:
                axes.axvline(piece.x[0], color="0.75", linewidth=0.5, zorder=0)
            for piece in pieces:
                if len(bounds) <= 2 and np.ptp(piece.x) > 0.1 * np.ptp(x):
                    _name_piece(axes, piece, index == np.argmax(heights), line(index)["color"])
        axes.margins(y=0.16)
        if axes.get_ylim()[0] < 0 < axes.get_ylim()[1]:
            axes.axhspan(0, axes.get_ylim()[1], color="0.92", linewidth=0, zorder=0)
            axes.set_ylim(top=axes.dataLim.y1)
            axes.text(
                0.98, 0.97, "no convergence", transform=axes.transAxes, ha="right", va="top", **NOTE
            )
        _frame(axes, frame)
    return figure
