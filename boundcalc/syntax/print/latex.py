"""Formulas as LaTeX that needs amsmath at most."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from functools import cached_property
from typing import ClassVar

import sympy as sp

from boundcalc.expr.node import node_named
from boundcalc.expr.relation import Relation
from boundcalc.syntax import names
from boundcalc.syntax.print.layout import Factor, Power, Product
from boundcalc.syntax.print.text import PrintedFactor, Typeset

_COMMANDS = {"eps": "varepsilon", "lam": "lambda"}
_ACCENTS = {"hat": r"\hat", "tilde": r"\tilde", "bar": r"\bar", "cal": r"\mathcal"}
_ACCENTED = re.compile(r"(cal)?(hat|tilde|bar)?(star|prime)?(norm)?")
DELIMITERS = {
    "ceiling": (r"\lceil ", r"\rceil"),
    "floor": (r"\lfloor ", r"\rfloor"),
    "Abs": (r"\lvert ", r"\rvert"),
    "Min": (r"\{", r"\}"),
    "Max": (r"\{", r"\}"),
}
_TALL = re.compile(r"\\(?:frac|binom|sum|prod|int)(?![a-z])")
_ORDER_LETTER = re.compile(r"(\\tilde\{)?(\\mathcal\{)?(O|o|\\Theta|\\Omega)\}*")


def letters(word: str) -> str:
    if word in names.GREEK:
        return "\\" + _COMMANDS.get(word, word)
    if len(word) == 1 or word.isdigit():
        return word
    return r"\mathrm{" + re.sub(r"[^A-Za-z0-9]", r"\\_", word) + "}"


def _symbol(name: str) -> str:
    if entry := re.fullmatch(r"(.+)_\{(.+)\}", name):  # An entry of a sequence, as a_{t+1}.
        head, index = _symbol(entry[1]), re.sub(r"\w+", lambda x: _symbol(x[0]), entry[2])
        return (head if head.isalpha() or head[1:].isalpha() else f"{{{head}}}") + f"_{{{index}}}"
    stem, marks, subscripts = astuple(names.parts(name))
    if not _ACCENTED.fullmatch("".join(marks)) or ("cal" in marks and not stem.isupper()):
        stem, marks = stem + "".join(marks), ()
    text = letters(stem)
    for mark in marks:
        text = f"{_ACCENTS[mark]}{{{text}}}" if mark in _ACCENTS else text
    star = r"^{\star}" if "star" in marks else "'" if "prime" in marks else ""
    index = "_{" + ",".join(map(letters, subscripts)) + "}" if subscripts else ""
    return rf"\lVert {text}{star}\rVert{index}" if "norm" in marks else text + index + star


class LatexPrinter(Typeset):
    times = r" \cdot "
    signs: ClassVar[dict[str, str]] = {"==": "=", "<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
    infinity = r"\infty"
    binders: ClassVar[dict[str, str]] = {"sum": r"\sum", "prod": r"\prod", "integral": r"\int"}
    inline = False  # Whether a fraction is written a/b, as it is in an exponent.

    @contextmanager
    def written(self, inline: bool) -> Iterator[None]:
        before, self.inline = self.inline, self.inline or inline
        yield
        self.inline = before

    def fraction(self, product: Product) -> str:
        if self.inline or not product.below:
            return super().fraction(product)
        # A tall bracket or root stands after the fraction, not on top of it.
        tall = [
            f
            for f in product.above
            if r"\frac" in self.factor(f).text or self.factor(f).kind == "open"
        ]
        tall = [] if any(self.factor(f).kind == "open" for f in product.below) else tall
        flat = tuple(f for f in product.above if f not in tall)
        fraction = PrintedFactor(rf"\frac{{{self.level(flat)}}}{{{self.level(product.below)}}}")
        return self.row([fraction, *map(self.factor, tall)])

    def level(self, factors: tuple[Factor, ...]) -> str:
        """A numerator or a denominator, which needs no brackets of its own."""
        match factors:
            case [Power(sp.Add() as base, sp.S.One)]:
                return self.sum(base)
        return self.row([self.factor(f) for f in factors]) if factors else "1"

    def factor(self, factor: Factor) -> PrintedFactor:
        """Remembered, or each level of nested fractions would double the work."""
        key = factor, self.inline, self.names
        if key not in self.pieces:
            self.pieces[key] = super().factor(factor)
        return self.pieces[key]

    @cached_property
    def pieces(self) -> dict[tuple[Factor, bool, frozenset[str]], PrintedFactor]:
        return {}

    def is_order_letter(self, text: str) -> bool:
        return bool(_ORDER_LETTER.fullmatch(text))

    def takes_bracket(self, piece: PrintedFactor) -> bool:
        return names.suggests_function(piece.symbol)  # A paper writes M(n - 1) with no dot.

    def between(self, left: PrintedFactor, right: PrintedFactor) -> str:
        if left.kind == "bare" and not right.text.startswith(r"\log"):
            return self.times
        spaced = left.kind in ("root", "word") or right.kind == "word"
        return r"\," if spaced and not right.text.startswith(r"\log") else " "

    def symbol(self, name: str) -> PrintedFactor:
        text = _symbol(name)
        return PrintedFactor(text, "word" if text.startswith(r"\mathrm") else "letter")

    def takes_exponent(self, base: sp.Expr, atom: PrintedFactor) -> bool:
        return super().takes_exponent(base, atom) and not atom.text.endswith(("'", r"^{\star}"))

    def call(self, name: str, args: list[sp.Expr]) -> PrintedFactor:
        if name in ("factorial", "binomial"):
            with self.written(inline=True):
                if name == "factorial":
                    return super().call(name, args)
                return PrintedFactor(r"\binom" + "".join(f"{{{self.sum(x)}}}" for x in args))
        if name == "exp" and not any(arg.has(sp.exp, sp.log, sp.Add) for arg in args):
            return PrintedFactor(self.raised("e", args[0]), "power")
        is_flat = name in ("ceiling", "floor") and not args[0].has(sp.Add, sp.log)
        with self.written(inline=is_flat or name == "Gamma"):
            inner = ", ".join(map(self.sum, args))
        if name not in DELIMITERS:
            head = r"\exp" if name == "exp" else getattr(node_named(name), "latex", None)
            return PrintedFactor((head or letters(name)) + self.bracket(inner))
        head = "\\" + name.lower() if name in ("Min", "Max") else ""
        return PrintedFactor(head + delimited(inner, *DELIMITERS[name]))

    def root(self, base: sp.Expr | Product) -> PrintedFactor:
        return PrintedFactor(rf"\sqrt{{{self.inside(base)}}}", "root")

    def log_sign(self, base: sp.Expr | None) -> str:
        return rf"\log_{{{base}}}" if base else r"\log"

    def log_bracket(self, argument: sp.Expr) -> str:
        with self.written(inline=not argument.has(sp.Add)):
            return super().log_bracket(argument)

    def bracket(self, text: str) -> str:
        return delimited(text, "(", ")")

    def raised(self, base: str, exponent: sp.Expr) -> str:
        with self.written(inline=True):
            return f"{base}^{{{self.sum(exponent)}}}"

    def atom(self, expr: sp.Expr) -> PrintedFactor:
        if expr.is_Rational and not expr.is_Integer:
            with self.written(inline=True):
                return super().atom(expr)
        return super().atom(expr)

    def in_script(self, expr: sp.Expr) -> str:
        with self.written(inline=True):
            return self.sum(expr)

    def script(self, text: str) -> str:
        return f"{{{text}}}"

    def dx(self, index: str) -> str:
        return rf"\,\mathrm{{d}}{index}"


def delimited(text: str, left: str, right: str) -> str:
    return rf"\left{left}{text}\right{right}" if _TALL.search(text) else f"{left}{text}{right}"


def to_latex(formula: sp.Expr | Relation, *, inline: bool = False) -> str:
    r"""LaTeX without dollar signs: `\gamma + \frac{1}{\sqrt{n}}`, or `inline` with `1/\sqrt{n}`."""
    printer = LatexPrinter(formula)
    with printer.written(inline):
        return str(printer)
