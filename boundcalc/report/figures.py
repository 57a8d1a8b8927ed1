"""Figures drawn from computed numbers: one column wide, and legible without colour.

Importing this module imports matplotlib.
"""

import io
import math
import os
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, cast

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator
from numpy.typing import NDArray

from boundcalc.files import figure_format, write_atomically
from boundcalc.report import mathematics
from boundcalc.report.document import Inline, joined, leaves
from boundcalc.report.text import leaf_text, plain

WIDTH, HEIGHT = 3.4, 2.6  # inches: a column of a two-column page
NOTE: dict[str, Any] = {"fontsize": 7.5, "color": "0.15"}

# The colours of Okabe and Ito, for colour-blind readers. The dashes carry the same information.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2, 2), (5, 1.2, 1, 1.2, 1, 1.2), (9, 2))
_LONGEST_LABEL = 20.0  # ems
_SETTINGS: dict[Any, Any] = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "mathtext.fontset": "stix",
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 8.5,
    "legend.fontsize": 8,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.minor.width": 0.4,
    "ytick.minor.width": 0.4,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # Venues refuse the default, Type 3.
    "svg.hashsalt": "boundcalc",
}
_UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_MISSING_GLYPH = ("ignore", re.compile("Glyph .* missing"), Warning, None, 0)
# Matplotlib's settings, fonts and formula parser are global, so one figure is drawn at a time.
_DRAWING = threading.RLock()

Array = NDArray[np.float64]


@contextmanager
def _styled() -> Iterator[None]:
    """Unlike `rc_context`, this keeps what another thread sets meanwhile, outside the style."""
    with _DRAWING:
        before = {key: mpl.rcParams[key] for key in _SETTINGS}
        try:
            mpl.rcParams.update(_SETTINGS)
            yield
        finally:
            mpl.rcParams.update(before)


@contextmanager
def _quiet_on_glyphs() -> Iterator[None]:
    """Unlike `catch_warnings`, this keeps the filters that another thread adds meanwhile."""
    filters = cast(list[object], warnings.filters)
    try:
        filters.insert(0, _MISSING_GLYPH)
        yield
    finally:
        with suppress(ValueError):
            filters.remove(_MISSING_GLYPH)


class _PaperFigure(Figure):
    """Keeps the style when it is drawn later, and shows in a notebook without pyplot."""

    def draw(self, renderer: RendererBase) -> None:
        with _styled():
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _styled(), _quiet_on_glyphs():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return _image(self, "png", 250), {"width": round(125 * self.get_figwidth())}


@contextmanager
def canvas(height: float = HEIGHT) -> Iterator[tuple[Figure, Axes]]:
    """A figure and its axes. The style applies inside the block, for one thread at a time."""
    with _styled():
        figure = _PaperFigure(figsize=(WIDTH, height), layout="constrained")
        yield figure, figure.add_subplot()


def line(index: int) -> dict[str, Any]:
    """The colour and dashes of a figure's `index`-th curve."""
    dashes = _DASHES[index % len(_DASHES)]
    colour = _COLOURS[(index + index // len(_COLOURS)) % len(_COLOURS)]
    return {"color": colour, "linestyle": (0, dashes) if dashes else "-"}


def _plain(leaf: Inline) -> str:
    text = leaf_text(leaf)
    return (text if len(text) <= 56 else text[:55] + "…").replace("$", r"\$")


def _typeset(leaf: Inline) -> str:
    latex = mathematics.formula_latex(leaf)
    # Matplotlib lacks the short names of the relations, and puts no space before a log.
    latex = re.sub(r"\\([lg]e) ", r"\\\1q ", re.sub(r"(?<=[\w})]) \\log", r"\\,\\log", latex))
    try:
        MathTextParser("path").parse(f"${latex}$")
    except ValueError:  # Matplotlib knows only a part of LaTeX.
        return _plain(leaf)
    return f"${latex}$" if mathematics.width(latex) <= _LONGEST_LABEL else _plain(leaf)


def label(content: Inline) -> str:
    """Text and formulas as matplotlib reads them."""
    text = "".join(_plain(x) if isinstance(x, str) else _typeset(x) for x, _ in leaves(content))
    return " " + text if text.startswith("_") else text  # A legend skips such labels.


def legend(axes: Axes) -> None:
    """Put the legend below the axes, where it hides no curve, and make room for it."""
    figure = axes.figure
    assert isinstance(figure, Figure)
    handles, labels = axes.get_legend_handles_labels()
    for count in range(min(len(labels), 3), 0, -1):
        box = figure.legend(
            handles,
            labels,
            loc="outside lower center",
            ncols=count,
            frameon=False,
            handlelength=2.6,
            columnspacing=1.2,
            borderpad=0,
        )
        width, height = (length / figure.dpi for length in box.get_window_extent().size)
        if count == 1 or width < WIDTH - 0.2:
            figure.set_size_inches(max(WIDTH, width + 0.2), figure.get_figheight() + height - 0.15)
            return
        box.remove()


def _image(figure: Figure, form: str, dpi: int) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=form, dpi=dpi, metadata=_UNDATED[form])
    return buffer.getvalue()


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    write_atomically(path, _image(figure, figure_format(path), 300))


class Frame(NamedTuple):
    """The labels of the axes, and the title."""

    x: Inline
    y: Inline
    title: Sequence[Inline]  # Its parts, between which it may break.


class Curve(NamedTuple):
    """A named line. A NaN in `y` leaves a gap in it."""

    name: Inline
    x: Array
    y: Array


class Mark(NamedTuple):
    note: tuple[Inline, Inline]  # Two lines.
    x: float
    y: float


def _title(parts: Sequence[Inline]) -> str:
    lines: list[list[Inline]] = [[]]
    for part in parts:
        if lines[-1] and len(plain([*lines[-1], part])) > 44:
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


def _log_ticks(axes: Axes) -> None:
    """Powers of ten, or where there are few of those, plain numbers at 1, 2 and 5."""
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        if high > 1e5 * low:
            axis.set_minor_locator(NullLocator())
        elif 5 * low < high < 300 * low and low > 1e-4 and high < 1e4:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())


def _dot(axes: Axes, mark: Mark) -> float:
    """Draw a dot with a line down to the axis. Returns how far across it lies, from 0 to 1."""
    scale = math.log if axes.get_xscale() == "log" else float
    across, up = (
        (scale(at) - scale(low)) / (scale(high) - scale(low))
        for at, (low, high) in ((mark.x, axes.get_xlim()), (mark.y, axes.get_ylim()))
    )
    axes.axvline(mark.x, ymax=up, color="0.35", linewidth=0.5, zorder=1.5)
    axes.plot(mark.x, mark.y, "o", color="black", markerfacecolor="white", clip_on=False)
    return across


def _mark_crossover(axes: Axes, mark: Mark, row: int) -> None:
    """The note stands at the foot of the line, on the left if it can: falling curves end right."""
    across = _dot(axes, mark)
    leftward = across > 0.25
    axes.annotate(
        "\n".join(map(label, mark.note)),
        (across, 0),
        (-3 if leftward else 3, 4 + 18 * row),
        xycoords="axes fraction",
        textcoords="offset points",
        ha="right" if leftward else "left",
        va="bottom",
        **NOTE,
    )


def _mark_optimum(axes: Axes, mark: Mark) -> None:
    """The note stands above the curve, where there are no terms."""
    across = _dot(axes, mark)
    side = (across > 0.8) - (across < 0.2)
    axes.annotate(
        "\n".join(map(label, mark.note)),
        (mark.x, mark.y),
        (-4 * side, 26),
        textcoords="offset points",
        ha=("left", "center", "right")[side + 1],
        va="bottom",
        arrowprops={"arrowstyle": "-", "linewidth": 0.5, "color": "0.35", "shrinkB": 3},
        **NOTE,
    )


def _shade_above(axes: Axes, level: float, note: str, on_the_left: bool) -> None:
    low, high = axes.get_ylim()
    axes.axhspan(max(level, low), high, color="0.92", linewidth=0, zorder=0)
    axes.set_ylim(low, high)
    x, side = (0.03, "left") if on_the_left else (0.98, "right")
    axes.text(x, 0.975, note, transform=axes.transAxes, ha=side, va="top", **NOTE)


def _fences(curves: Sequence[Curve]) -> tuple[float, float]:
    """Outlier fences on log y. They clip an exponential, which would flatten the power laws."""
    logs = np.log10(np.concatenate([curve.y for curve in curves]))
    first, third = np.nanpercentile(logs, (25, 75))
    reach = max(8, 2 * (third - first))
    return 10 ** max(first - reach, -300), 10 ** min(third + reach, 300)


def bounds_figure(
    frame: Frame, curves: Sequence[Curve], crossovers: Sequence[Mark], vacuous: bool
) -> Figure:
    """Bounds on log axes, with their crossovers and the region above 1 marked."""
    with canvas() as (figure, axes):
        for index, curve in enumerate(curves):
            axes.plot(curve.x, curve.y, label=label(curve.name), **line(index))
        _log_axes(axes)
        floor, ceiling = _fences(curves)
        low, high = axes.get_ylim()
        if low < floor or high > ceiling:
            heights = [mark.y for mark in crossovers]
            least, most = max(axes.dataLim.y0, floor), min(axes.dataLim.y1, ceiling)
            low, high = axes.set_ylim(min([least, *heights]) / 3, max([most, *heights]) * 3)
        if vacuous and any(np.nanmax(curve.y) >= 1 for curve in curves):
            axes.set_ylim(top=max(high, (high / low) ** 0.1))  # Room for the note.
            first, last = (max(np.nan_to_num(c.y[end]) for c in curves) for end in (0, -1))
            _shade_above(axes, 1, "vacuous (≥ 1)", on_the_left=last > first)
        for index, mark in enumerate(crossovers):
            is_crowded = any(0.001 < other.x / mark.x < 1000 for other in crossovers[:index])
            _mark_crossover(axes, mark, index * is_crowded)
        _log_ticks(axes)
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
        axes.set_ylim(least / span**0.7, least * span**1.05)
        if best and best.y > 0:  # A minimum of 0 lies off a log axis.
            _mark_optimum(axes, best)
        _log_ticks(axes)
        _frame(axes, frame)
    return figure


def linear_figure(frame: Frame, curves: Sequence[Curve], best: Mark | None = None) -> Figure:
    """Curves on linear axes, for a range that reaches 0 or below. A pole runs off the figure."""
    with canvas() as (figure, axes):
        heights = np.concatenate([curve.y for curve in curves])
        low, high = np.nanpercentile(heights, (5, 95))
        floor, ceiling = low - 3 * (high - low), high + 3 * (high - low)
        for index, (name, x, y) in enumerate(curves):
            is_shown = ((floor <= y) & (y <= ceiling)) | (low == high)
            axes.plot(x, np.where(is_shown, y, np.nan), label=label(name), **line(index))
        axes.margins(x=0)
        if best:
            _mark_optimum(axes, best)
        _frame(axes, frame)
    return figure


def _name_piece(axes: Axes, piece: Curve, above: bool) -> None:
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
        fontsize=8.5,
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
                    near_axis = piece.x.mean() < x[0] + 0.2 * np.ptp(x)
                    falls = piece.y[-1] < piece.y[0]
                    _name_piece(axes, piece, falls if near_axis else index == np.argmax(heights))
        axes.margins(y=0.16)
        if axes.dataLim.y1 > 0:
            _shade_above(axes, 0, "no convergence", on_the_left=False)
        _frame(axes, frame)
    return figure
