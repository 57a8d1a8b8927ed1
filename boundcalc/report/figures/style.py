"""The look of every figure: one column wide, and legible without colour."""

import io
import os
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

from boundcalc.files import figure_format, write_atomically
from boundcalc.report import mathematics
from boundcalc.report.document import Inline, leaves
from boundcalc.report.wrapping import leaf_text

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
