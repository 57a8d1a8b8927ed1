"""Formulas as text: Unicode, ASCII, Python and LaTeX. The reader takes each back."""

import re
from dataclasses import astuple
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, NamedTuple

import sympy as sp

from boundcalc.errors import quoted
from boundcalc.expr.build import MinusOneTo
from boundcalc.expr.node import node_of, nodes
from boundcalc.expr.nodes.binders import Binding, Opened, opened
from boundcalc.expr.nodes.function import Function
from boundcalc.expr.relation import DirectedRelation, Relation, symbol
from boundcalc.syntax import names
from boundcalc.syntax.print import layout
from boundcalc.syntax.print.layout import Factor, LogFactor, Product

_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_LATIN_PAIR = re.compile("[A-Za-z]{2}")
_BRACKET = re.compile(r"(?:\\left)?\(")
_FLIPPED = {"<": ">", "<=": ">=", "==": "==", "!=": "!="}


class PrintedFactor(NamedTuple):
    """A printed factor, with its kind: number, letter, word, root, bare (log n), open (a
    sum with its term, which would reach over what follows) or closed.
    """

    text: str
    kind: str = "closed"
    symbol: str = ""  # The name of the symbol that it is, or is a power of.


class Printer:
    """What the notations share. As it stands, it prints ASCII."""

    exact: ClassVar[bool] = False
    minus: ClassVar[str] = "-"
    times: ClassVar[str] = "*"
    infinity: ClassVar[str] = "inf"
    signs: ClassVar[dict[str, str]] = {"==": "="}
    functions: ClassVar[dict[str, str]] = {
        "ceiling": "ceil",
        "Min": "min",
        "Max": "max",
        "Abs": "abs",
    }

    def __init__(self, formula: sp.Expr | Relation) -> None:
        self.formula = formula if isinstance(formula, Relation) else sp.S(formula, strict=True)

    def __str__(self) -> str:
        if not isinstance(self.formula, Relation):
            return self.whole(self.formula)
        left, op, right = _as_shown(self.formula)
        return f"{self.whole(left)} {self.signs.get(op, op)} {self.whole(right)}"

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(s.name for s in self.formula.free_symbols)

    def whole(self, expr: sp.Expr) -> str:
        """A formula that stands alone, where 1/20 is better written 0.05."""
        if self.exact or not expr.is_Rational or expr.q < 10 or expr.q % 5:
            return self.sum(expr)
        places = max(sp.multiplicity(2, expr.q), sp.multiplicity(5, expr.q))
        if 10**places % expr.q or places > 1000:
            return self.sum(expr)
        digits = abs(expr.p) * 10**places // expr.q
        sign = self.minus if expr.p < 0 else ""
        if places - len(str(digits)) >= 4:
            scale = self.raised("10", sp.Integer(-places))
            return sign + (scale if digits == 1 else f"{digits}{self.times}{scale}")
        return f"{sign}{digits // 10**places}.{digits % 10**places:0{places}}"

    def sum(self, expr: sp.Expr) -> str:
        if expr in (sp.oo, -sp.oo):
            return self.minus * (expr is not sp.oo) + self.infinity
        text = ""
        for term in layout.terms(expr):
            product = layout.product(term, self.exact)
            if text:
                text += f" {self.minus} " if product.negative else " + "
            elif product.negative:
                text = self.minus
            text += self.fraction(product)
        return text

    def fraction(self, product: Product) -> str:
        above = [self.factor(f) for f in product.above] or [PrintedFactor("1", "number")]
        if not product.below:
            return self.row(above)
        above, below = [*map(self.shut, above)], [self.shut(self.factor(f)) for f in product.below]
        divisor = self.row(below) if len(below) == 1 else self.bracket(self.row(below))
        # log n/2 and log n/δ look like the log of a quotient, and n^-a/2 like an exponent.
        last, by_number = product.above[-1:], divisor[0].isdigit()
        if (
            above[-1].kind == "bare"
            and isinstance(last[0], LogFactor)
            and (by_number or "δ" in divisor)
        ):
            above[-1] = self.log(last[0], bare=False)
        return f"{self.row(above)}/{divisor}"

    def row(self, pieces: list[PrintedFactor]) -> str:
        pieces = [*map(self.shut, pieces[:-1]), pieces[-1]]
        text = pieces[0].text
        for left, right in pairwise(pieces):
            is_order = self.is_order_letter(left.text) and not right.text[0].isalnum()
            needs_sign = is_order or right.text[0].isdigit() or self.would_apply(left, right)
            text += (self.times if needs_sign else self.between(left, right)) + right.text
        return text

    def shut(self, piece: PrintedFactor) -> PrintedFactor:
        return PrintedFactor(self.bracket(piece.text)) if piece.kind == "open" else piece

    def would_apply(self, left: PrintedFactor, right: PrintedFactor) -> bool:
        """Whether, with no sign between, a symbol would look like a function of what follows."""
        return names.is_function_or_symbol(left.symbol) or (
            bool(left.symbol) and self.takes_bracket(left) and bool(_BRACKET.match(right.text))
        )

    def takes_bracket(self, piece: PrintedFactor) -> bool:
        is_raised = piece.text != self.symbol(piece.symbol).text
        return not is_raised or names.suggests_function(piece.symbol)

    def is_order_letter(self, text: str) -> bool:
        return text in names.ORDER_LETTERS or names.greek(text) in names.ORDER_LETTERS

    def between(self, left: PrintedFactor, right: PrintedFactor) -> str:
        return " "

    def factor(self, factor: Factor) -> PrintedFactor:
        if isinstance(factor, LogFactor):
            return self.log(factor)
        base, exponent = factor.base, factor.exponent
        if exponent == sp.S.Half:
            return self.root(base)
        if isinstance(base, Product):
            return PrintedFactor(self.raised(self.bracket(self.fraction(base)), exponent), "power")
        atom = self.atom(base)
        if exponent == 1:
            return atom
        plain = atom.text if self.takes_exponent(base, atom) else self.bracket(atom.text)
        kind = atom.kind if exponent.is_Integer and atom.kind in ("letter", "word") else "power"
        return PrintedFactor(self.raised(plain, exponent), kind, atom.symbol)

    def takes_exponent(self, base: sp.Expr, atom: PrintedFactor) -> bool:
        return atom.kind not in ("power", "open")

    def atom(self, expr: sp.Expr) -> PrintedFactor:
        if expr.is_Symbol:
            return self.symbol(expr.name)._replace(symbol=expr.name)
        if expr.is_Integer and expr >= 0:
            zeros = re.fullmatch("1(0{5,})", str(expr.p))
            if zeros and not self.exact:
                return PrintedFactor(self.raised("10", sp.Integer(len(zeros[1]))), "power")
            return PrintedFactor(str(expr.p), "number")
        if expr in (sp.E, sp.pi):
            return self.symbol("e" if expr is sp.E else "pi")
        if expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Rational or expr.func is MinusOneTo:
            return PrintedFactor(self.bracket(self.sum(expr)))
        if not expr.args:
            return PrintedFactor(str(expr), "word")
        if isinstance(expr, Binding):
            taken = self.names
            parts = opened(expr, map(symbol, taken))
            self.names = taken | {parts.index.name}
            found = self.binder(node_of(expr).spellings[0], parts)
            self.names = taken
            return found
        args = list(expr.args)
        if expr.func in (sp.Min, sp.Max):
            args.sort(key=lambda arg: (not arg.is_number, layout.order(arg)))
        names_of = (
            node.spellings[0]
            for node in nodes()
            if isinstance(node, Function) and node.head is expr.func
        )
        return self.call(next(names_of, type(expr).__name__), args)

    def symbol(self, name: str) -> PrintedFactor:
        # Double brackets tell the reader that KL is one symbol although K and L are there too.
        if names.splits_into(name, self.names):
            return PrintedFactor(f"(({name}))", "word")
        return PrintedFactor(name, "letter" if len(name) == 1 else "word")

    def call(self, name: str, args: list[sp.Expr]) -> PrintedFactor:
        return PrintedFactor(
            self.functions.get(name, name) + self.bracket(", ".join(map(self.sum, args)))
        )

    def binder(self, name: str, parts: Opened) -> PrintedFactor:
        index, term, low, high = map(self.sum, parts)
        return PrintedFactor(f"{name}({term}, {index}, {low}, {high})")

    def inside(self, base: sp.Expr | Product) -> str:
        return self.fraction(base) if isinstance(base, Product) else self.sum(base)

    def root(self, base: sp.Expr | Product) -> PrintedFactor:
        return PrintedFactor(f"sqrt({self.inside(base)})")

    def log(self, log: LogFactor, bare: bool = True) -> PrintedFactor:
        text = f"log{log.base or ''}({self.sum(log.argument)})"
        if log.exponent == 1:
            return PrintedFactor(text)
        return PrintedFactor(
            f"sqrt({text})" if log.exponent == sp.S.Half else self.raised(text, log.exponent)
        )

    def bracket(self, text: str) -> str:
        return f"({text})"

    def exponent(self, exponent: sp.Expr) -> str:
        text = self.sum(exponent)
        return text if exponent.is_Symbol or text.isdecimal() else f"({text})"

    def raised(self, base: str, exponent: sp.Expr) -> str:
        return f"{base}^{self.exponent(exponent)}"


class _Python(Printer):
    exact = True
    signs: ClassVar[dict[str, str]] = {}
    functions: ClassVar[dict[str, str]] = {}

    def between(self, left: PrintedFactor, right: PrintedFactor) -> str:
        return "*"

    def symbol(self, name: str) -> PrintedFactor:
        return PrintedFactor("exp(1)") if name == "e" else super().symbol(name)

    def raised(self, base: str, exponent: sp.Expr) -> str:
        return f"{base}**{self.exponent(exponent)}"


class Typeset(Printer):
    """What Unicode and LaTeX share: log² n, and a bare log of a symbol."""

    infinity = "∞"
    binders: ClassVar[dict[str, str]] = {"sum": "∑", "prod": "∏", "integral": "∫"}

    def log(self, log: LogFactor, bare: bool = True) -> PrintedFactor:
        if log.exponent == sp.S.Half:
            return self.root(Product(False, (LogFactor(log.argument, base=log.base),), ()))
        if layout.is_negative(log.exponent):
            plain = self.log(LogFactor(log.argument, base=log.base))
            return PrintedFactor(self.raised(self.bracket(plain.text), log.exponent), "power")
        head = self.log_sign(log.base)
        head = head if log.exponent == 1 else self.raised(head, log.exponent)
        inner = log.argument
        while inner.func is sp.log:
            inner = inner.args[0]
        if bare and inner.is_Symbol and not names.splits_into(inner.name, self.names):
            return PrintedFactor(f"{head} {self.sum(log.argument)}", "bare")
        return PrintedFactor(head + self.log_bracket(log.argument))

    def call(self, name: str, args: list[sp.Expr]) -> PrintedFactor:
        if name != "factorial":
            return super().call(name, args)
        inner = self.sum(args[0])
        is_bare = args[0].is_Symbol or inner.isdecimal()
        return PrintedFactor((inner if is_bare else self.bracket(inner)) + "!", "power")

    def binder(self, name: str, parts: Opened) -> PrintedFactor:
        index, term = self.sum(parts.index), self.sum(parts.term)
        if (
            parts.term.is_Add
            or layout.is_negative(parts.term)
            or (name == "prod" and parts.term.is_Mul)
        ):
            term = self.bracket(term)
        if name == "integral" and parts.term.has(Binding) and not parts.term.is_Add:
            term = self.bracket(term)
        low, high = map(self.in_script, (parts.low, parts.high))
        return PrintedFactor(self.ranging(name, index, term, low, high), "open")

    def ranging(self, name: str, index: str, term: str, low: str, high: str) -> str:
        """The sign of a sum, a product or an integral, with its printed parts."""
        lead, tail = ("", self.dx(index)) if name == "integral" else (index + "=", "")
        return f"{self.binders[name]}_{self.script(lead + low)}^{self.script(high)} {term}{tail}"

    def in_script(self, expr: sp.Expr) -> str:
        return self.sum(expr)

    def script(self, text: str) -> str:
        return text if text.isdecimal() or len(text) == 1 else f"({text})"

    def dx(self, index: str) -> str:
        return f" d{index}"

    def log_sign(self, base: sp.Expr | None) -> str:
        return "log" + str(base or "").translate(_SUBSCRIPTS)

    def log_bracket(self, argument: sp.Expr) -> str:
        return self.bracket(self.sum(argument))


class UnicodePrinter(Typeset):
    minus = "−"
    times = "·"
    signs: ClassVar[dict[str, str]] = {"==": "=", "<=": "≤", ">=": "≥", "!=": "≠"}
    functions: ClassVar[dict[str, str]] = {**Printer.functions, "Gamma": "Γ"}

    def row(self, pieces: list[PrintedFactor]) -> str:
        # Two Latin letters in a row would be one word. If one pair is spaced, all of them are.
        if any(
            left.kind == right.kind == "letter"
            and _LATIN_PAIR.fullmatch(left.text[-1] + right.text[0])
            for left, right in pairwise(pieces)
        ):
            pieces = [p._replace(kind="word") if p.kind == "letter" else p for p in pieces]
        return super().row(pieces)

    def between(self, left: PrintedFactor, right: PrintedFactor) -> str:
        if left.kind == "root" or (left.kind == "bare" and not right.text.startswith("log")):
            return "·"
        if left.kind == "closed":
            return "" if left.text[-1] + right.text[0] == ")(" else " "
        is_tight = right.kind == "letter" or right.text[0] in "(√⌈⌊"
        return "" if left.kind in ("number", "letter") and is_tight else " "

    def symbol(self, name: str) -> PrintedFactor:
        stem, marks, subscripts = astuple(names.parts(name))
        if marks or not (len(stem) == 1 or stem in names.GREEK):
            return super().symbol(name)
        letter = names.GREEK.get(stem, stem)
        if len(subscripts) <= 1 and "".join(subscripts).isdigit() == bool(subscripts):
            return PrintedFactor(letter + "".join(subscripts).translate(_SUBSCRIPTS), "letter")
        return PrintedFactor("_".join([letter, *subscripts]), "word")

    def call(self, name: str, args: list[sp.Expr]) -> PrintedFactor:
        pair = {"ceiling": "⌈⌉", "floor": "⌊⌋", "Abs": "||"}.get(name)
        if pair is None or (name == "Abs" and args[0].has(sp.Abs)):
            return super().call(name, args)
        return PrintedFactor(pair[0] + self.sum(args[0]) + pair[1])

    def root(self, base: sp.Expr | Product) -> PrintedFactor:
        if not isinstance(base, Product) and not base.args:
            atom = self.atom(base)
            if atom.kind != "power":
                return PrintedFactor("√" + atom.text, "closed" if atom.text[0] == "(" else "root")
        return PrintedFactor(f"√({self.inside(base)})")

    def raised(self, base: str, exponent: sp.Expr) -> str:
        if exponent.is_Integer and abs(exponent) < 10**4:
            return base + str(exponent).translate(_SUPERSCRIPTS)
        return super().raised(base, exponent)


def _as_shown(relation: Relation) -> tuple[sp.Expr, str, sp.Expr]:
    """What is constrained comes first: n ≥ 2. And 0 < |a − b| is a ≠ b."""
    if isinstance(relation, DirectedRelation):
        return relation.shown
    left, op, right = relation.left, str(relation.op), relation.right
    if relation.nonzero is not None:
        terms = sp.Add.make_args(relation.nonzero)
        added = [t for t in terms if not t.as_coeff_Mul()[0].is_negative]
        if len(added) in (0, len(terms)):  # x ≠ −1
            added = [t for t in terms if not t.is_number]
        left, op, right = sp.Add(*added), "!=", sp.Add(*(-t for t in terms if t not in added))
        left, right = (left, right) if not left.could_extract_minus_sign() else (-left, -right)
    if (left.is_number and not right.is_number) or (right.is_Symbol and not left.is_Symbol):
        return right, _FLIPPED[op], left
    return left, op, right


def to_text(formula: sp.Expr | Relation) -> str:
    """Unicode, as a paper would write it.

    >>> from boundcalc.syntax import read_formula
    >>> to_text(read_formula("n^(-1/2) + log(n) gamma"))
    'γ log n + 1/√n'
    """
    return str(UnicodePrinter(formula))


@quoted.register(sp.Basic)
@quoted.register(Relation)
def to_ascii(formula: sp.Expr | Relation) -> str:
    """As one would type it: `gamma log(n) + 1/sqrt(n)`."""
    return str(Printer(formula))


def to_python(formula: sp.Expr | Relation) -> str:
    """Python syntax with ASCII names, for JSON: `gamma*log(n) + 1/sqrt(n)`."""
    return str(_Python(formula))
