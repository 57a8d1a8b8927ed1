"""What people read in two ways is refused, with both readings."""

from itertools import pairwise

from lark import Token

from boundcalc import limits
from boundcalc.expr.node import node_named
from boundcalc.expr.nodes.function import Function
from boundcalc.syntax import names
from boundcalc.syntax.read.grammar import Node, endings, first_token, kind, span
from boundcalc.syntax.read.scanner import Scope, too_deep
from boundcalc.syntax.read.source import Source

_NESTING = frozenset(["group", "power", "application", "call", "signed", "opaque", "binder"])
_FACTORIALS = ("factorial", "binomial", "Gamma")
_ROOTS = ("sqrt", "cbrt")


def refuse_ambiguity(tree: Node, source: Source, scope: Scope) -> None:
    """Also refuses a tree too deep to be walked by recursion."""
    rules = _Rules(source)
    checks = {
        "statement": rules.statement,
        "product": rules.product,
        "run": rules.run,
        "power": rules.power,
        "extreme": rules.extreme,
        "application": rules.application,
    }
    words = []
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, Token):
            words += [node] if node.type == "SYMBOL" else []
            continue
        if depth > 2 * limits.MAX_NESTING:
            raise too_deep(source, span(node)[0])
        if node.data in checks:
            checks[node.data](node)
        children = node.children[2:] if node.data == "keyword" else node.children
        pending += [(child, depth + (node.data in _NESTING)) for child in reversed(children)]
    rules.words(words, scope)


def _unsigned(node: Node) -> Node:
    while kind(node) == "signed":
        node = node.children[1]
    return node


def _is_number(node: Node) -> bool:
    """Whether the node is a number as written, or a power of one."""
    node = node.children[0] if kind(node) == "power" else node
    return kind(node) == "NUMBER" or (kind(node) == "SYMBOL" and node in ("e", "pi"))


def _is_negative_caret(node: Node) -> bool:
    return (
        kind(node) == "power" and node.children[1] == "^" and first_token(node.children[2]) == "-"
    )


def _factorial_in(node: Node) -> Node | None:
    """The factorial that the node is, or is a power of."""
    node = node.children[0] if kind(node) == "power" else node
    return node if kind(node) == "factorial" else None


def _is_of_factorials(token: Node) -> bool:
    return token.type in ("BANG", "CHOOSE") or (token.type == "FUNCTION" and token in _FACTORIALS)


def _is_numeral_fraction(node: Node) -> bool:
    return kind(node) == "fraction" and all(
        kind(part) == "group" and kind(part.children[1]) == "NUMBER" for part in node.children[1:]
    )


class _Rules:
    def __init__(self, source: Source) -> None:
        self.source = source

    def text(self, first: Node, last: Node | None = None) -> str:
        return self.source.excerpt(span(first)[0], span(first if last is None else last)[1])

    def refuse(self, first: Node, last: Node, one: str, other: str) -> None:
        message = f"{self.text(first, last)} could be {one} or {other}. Write the one you mean."
        raise self.source.error(message, span(first)[0], span(last)[1])

    def statement(self, node: Node) -> None:
        """Among factorials, the != of n!=n(n − 1)! may be one more."""
        for left, sign in pairwise(node.children):
            is_unequal = kind(sign) == "RELATION" and self.text(sign) == "!="
            touches = is_unequal and span(left)[1] == span(sign)[0]
            if touches and any(node.scan_values(_is_of_factorials)):
                self.refuse(left, sign, f"{self.text(left)}! =", f"{self.text(left)} !=")

    def reach(self, first: Node, factorial: Node) -> None:
        """A ! after an exponent or a function's bracket may belong to that or to the whole."""
        operand = factorial.children[0]
        lead = self.source.excerpt(span(first)[0], span(operand)[0])
        whole = f"({self.text(first, operand)})!"
        self.refuse(first, factorial, whole, f"{lead}({self.text(factorial)})")

    def product(self, node: Node) -> None:
        children = node.children
        for left, operator, right in zip(
            children[::2], children[1::2], children[2::2], strict=False
        ):
            self.bare_log(left, right)
            if operator.type != "SLASH":
                continue
            divisor = _unsigned(right)
            if kind(first_token(divisor)) == "NUMBER":
                self.divided_exponent(
                    left, divisor.children[0] if kind(divisor) == "run" else divisor
                )
            if kind(divisor) == "run":
                top, first = self.text(left), divisor.children[0]
                rest = self.text(divisor.children[1], divisor)
                moved = rest if top == "1" else f"{top} {rest}"
                self.refuse(
                    left, right, f"{top}/({self.text(right)})", f"{moved}/{self.text(first)}"
                )

    def divided_exponent(self, left: Node, divisor: Node) -> None:
        for node in endings(left):
            is_first = kind(node) == "power" and node.children[1:] == ["^", "1"]
            if is_first or _is_negative_caret(node):
                inside = f"{self.text(node.children[0])}^({self.text(node.children[2], divisor)})"
                self.refuse(node, divisor, inside, f"({self.text(node)})/{self.text(divisor)}")

    def bare_log(self, left: Node, right: Node) -> None:
        for node in endings(left):
            if kind(node) != "application" or not _is_number(node.children[1]):
                continue
            head, number = node.children
            if head.children[0] not in _ROOTS:
                self.split_argument(head, number, right)

    def split_argument(self, head: Node, argument: Node, more: Node) -> None:
        name = self.text(head)
        rest = self.source.excerpt(span(argument)[1], span(more)[1])
        whole = f"{name}({self.text(argument, more)})"
        self.refuse(head, more, whole, f"{name}({self.text(argument)}){rest}")

    def run(self, node: Node) -> None:
        for left, right in pairwise(node.children):
            self.bare_log(left, right)
            last = endings(left)[-1]
            if kind(left) == "NUMBER" and kind(first_token(right)) == "NUMBER":
                a, b = self.text(left), self.text(right)
                self.refuse(left, right, a + b, f"{a}*{b}")
            if kind(left) == "NUMBER" and _is_numeral_fraction(right):
                a, b = self.text(left), self.text(right)
                self.refuse(left, right, f"{a} + {b}", f"{a}*{b}")
            if span(left)[1] == span(right)[0] and isinstance(last, Token):
                self.touching(left, right)

    def touching(self, left: Node, right: Node) -> None:
        """Two factors with no space between them."""
        if kind(right) == "group" and right.children[0] == "(" and isinstance(left, Token):
            self.would_be_call(left)
        for node in endings(left):
            if _is_negative_caret(node) and kind(right) != "application":
                inside = f"{self.text(node.children[0])}^({self.text(node.children[2], right)})"
                self.refuse(node, right, inside, f"({self.text(node)})*{self.text(right)}")
            is_root = kind(node) == "application" and self.text(node.children[0]) in "√∛"
            if is_root and kind(first_token(right)) == "SYMBOL":
                self.split_argument(node.children[0], node.children[1], right)

    def would_be_call(self, word: Node) -> None:
        if word.type == "RESULT":
            message = f"A result takes its values by name, as in {word}(n=100)."
        elif word.type == "SYMBOL" and (meant := names.misspelt_function(word)):
            message = (
                f"The function {word} is unknown. Did you mean {meant}? "
                "For a product, put in a space or a *."
            )
        else:
            return
        raise self.source.error(message, *span(word))

    def power(self, node: Node) -> None:
        base, _, exponent = node.children
        if factorial := _factorial_in(_unsigned(exponent)):
            self.reach(base, factorial)
        if kind(exponent) == "power" and first_token(exponent) == "{":
            message = "A double exponent needs brackets: (a^b)^c or a^(b^c)."
            raise self.source.error(message, span(base)[0], span(exponent)[1])

    def application(self, node: Node) -> None:
        head, argument = node.children
        if (factorial := _factorial_in(argument)) and (
            kind(factorial.children[0]) == "group" or head.children[0] in _ROOTS
        ):
            self.reach(head, factorial)
        is_named = isinstance(node_named(head.children[0]), Function)
        if is_named and head.children[1:] and not {*"-−⁻"}.isdisjoint(self.text(head)):
            name = head.children[0]
            inverse = f"{name}inv(...)" if node_named(f"{name}inv") else "the inverse out"
            message = (
                f"{self.text(head)} could be the inverse function or a reciprocal. Write "
                f"{inverse}, or 1/{name}(...)."
            )
            raise self.source.error(message, *span(head))
        if (is_named or head.children[0] in ("log", "exp")) and kind(argument) == "power":
            base, _, exponent = argument.children
            if (
                kind(base) == "group"
                and base.children[0] == "{"
                and kind(base.children[1]) != "group"
            ):
                name, inner = self.text(head), self.text(base.children[1])
                power = f"^{self.text(exponent)}"
                self.refuse(
                    head, argument, f"({name}({inner})){power}", f"{name}(({inner}){power})"
                )

    def extreme(self, node: Node) -> None:
        operands, operators = node.children[::2], node.children[1::2]
        if len({token.type for token in operators}) > 1 or "sum" in map(kind, operands):
            raise self.source.error(
                "It is unclear how far this minimum or maximum reaches. Put in brackets.",
                *span(operators[-1]),
            )

    def words(self, tokens: list[Node], scope: Scope) -> None:
        present = {token.value for token in tokens}
        checked = set()
        for token in tokens:
            word = token.value
            # A word in double brackets or in \mathrm is one symbol beyond doubt.
            if self.source.is_latex or word in scope.symbols or word in checked:
                continue
            if not self.source.text.startswith("((", token.start_pos):
                checked.add(word)
                if pieces := names.splits_into(word, present):
                    raise self.source.error(
                        f"{word} could be one symbol or the product {' '.join(pieces)}. Write "
                        f"{' '.join(pieces)} for the product, or (({word})) for one symbol.",
                        *span(token),
                    )
