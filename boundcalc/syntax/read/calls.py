"""A symbol before a bracket: a product, unless the question makes it a function."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import pairwise

from boundcalc.notices import notice
from boundcalc.syntax import names
from boundcalc.syntax.read.builder import NUMBERS
from boundcalc.syntax.read.grammar import Node, endings, kind, span
from boundcalc.syntax.read.scanner import Scope
from boundcalc.syntax.read.source import Source
from boundcalc.syntax.read.vocabulary import ONLY_IN_PROVE

_LOG_LIKE = re.compile("[b-zA-Z]?(?:log|ln|lg)+(?:star)?")


@dataclass(frozen=True)
class _Pair:
    """`symbol` stands in the factor `left`, and `bracket` in the next one, `right`."""

    symbol: Node
    bracket: Node
    left: Node
    right: Node
    is_direct: bool  # Not so in f^2(x).


def plain_words(tree: Node, source: Source) -> set[str]:
    """The results in a text, and the symbols that stand somewhere with no bracket after them."""
    before = {id(pair.symbol) for pair in _pairs(tree, source) if pair.is_direct}
    tokens = (child for node in tree.iter_subtrees() for child in node.children)
    words = (token for token in tokens if kind(token) in ("SYMBOL", "RESULT", "CALL"))
    return {word.value for word in words if id(word) not in before}


def check_calls(tree: Node, source: Source, scope: Scope) -> None:
    """Refuse what can only be a function, and warn of a product that looks like one."""
    if scope.given is None:
        return
    _check_logs(tree, source, scope.given)
    pairs = [pair for pair in _pairs(tree, source) if pair.symbol.value not in scope.given]
    pairs = [pair for pair in pairs if names.is_symbol(pair.symbol) or pair.symbol == "pi"]
    pairs.sort(key=lambda pair: span(pair.bracket))
    for pair in pairs:
        if (meaning := _function(pair, source)) and pair.symbol.value not in scope.plain:
            raise source.error(
                f"{_typed(pair, source)} is {meaning}, which cannot stand here. "
                f"{ONLY_IN_PROVE} For a product, put a * before the bracket.",
                span(pair.symbol)[0],
                span(pair.bracket)[1],
            )
    distinct = {(pair.symbol.value, source.excerpt(*span(pair.bracket))) for pair in pairs}
    brackets = Counter(name for name, _ in distinct)
    for pair in pairs:
        name = pair.symbol.value
        is_telling = names.suggests_function(name) or brackets[name] > 1
        if _is_needless(pair, source) or (
            is_telling and not (pair.is_direct and name in scope.plain)
        ):
            head = _shown(source, span(pair.symbol)[0], span(pair.left)[1])
            notice(
                f"{_typed(pair, source)} was read as the product "
                f"{head}·{_shown(source, *span(pair.bracket))}, not as a function. If that is "
                "meant, put a * before the bracket."
            )


def _check_logs(tree: Node, source: Source, given: Container[str]) -> None:
    """Warn of the nlog in nlog n, and of lg_2 n."""
    for run in tree.find_data("run"):
        for left, right in pairwise(run.children):
            is_free = kind(left) == "SYMBOL" and left.value not in given
            if is_free and _LOG_LIKE.fullmatch(names.parts(left).stem):
                notice(
                    f"{_shown(source, span(left)[0], span(right)[1])} was read as a product with "
                    f"the symbol {left}, not as a logarithm. If that is meant, put in a *."
                )


def _typed(pair: _Pair, source: Source) -> str:
    return _shown(source, span(pair.symbol)[0], span(pair.bracket)[1])


def _shown(source: Source, start: int, end: int) -> str:
    """A part of the text, less its typesetting and the braces that it would leave unpaired."""
    text = " ".join(source.text[start:end].split())
    return re.sub(r"(?<!\\)[{}]", "", text) if text.count("{") != text.count("}") else text


def _pairs(tree: Node, source: Source) -> Iterator[_Pair]:
    for run in tree.find_data("run"):
        for left, right in pairwise(run.children):
            bracket = _unbraced(right.children[0] if kind(right) == "power" else right)
            if kind(bracket) == "factorial" and _holds_one_symbol(bracket.children[0]):
                bracket = bracket.children[0]  # f(n)!, unlike n(n − 1)!
            if kind(bracket) != "group" or bracket.children[0] != "(" or _is_marked(bracket):
                continue
            for node in map(_unbraced, endings(left)):
                if kind(node) == "SYMBOL":
                    yield _Pair(node, bracket, left, right, is_direct=True)
                elif kind(node) == "power":
                    base = _unbraced(node.children[0])
                    if kind(base) == "SYMBOL" and names.suggests_function(base.value):
                        yield _Pair(base, bracket, left, right, is_direct=False)
                    if source.is_latex:  # There x^a(y) is never x to the a(y).
                        break


def _holds_one_symbol(node: Node) -> bool:
    return kind(node) == "group" and kind(node.children[1]) == "SYMBOL"


def _unbraced(node: Node) -> Node:
    while kind(node) == "group" and node.children[0] == "{" and len(node.children) == 3:
        node = node.children[1]
    return node


def _is_marked(bracket: Node) -> bool:
    """Whether this is the ((KL)) that says that a word is one symbol."""
    return span(bracket.children[0]) == span(bracket) and len(bracket.children[1]) > 1


def _function(pair: _Pair, source: Source) -> str | None:
    """What the pair is, unless its symbol is known to be a plain one."""
    name, inside = pair.symbol.value, [_unbraced(x) for x in pair.bracket.children[1:-1:2]]
    opening = source.text[span(pair.bracket)[0] :]
    if not pair.is_direct or name in NUMBERS:
        return None
    if not opening.startswith("("):
        is_square = opening.startswith(("[", r"\lbrack"))
        return "an expectation" if is_square and names.parts(name).stem == "E" else None
    is_bare = len(inside) == 1 and kind(inside[0]) == "SYMBOL" and inside[0] not in NUMBERS
    return "an unknown function" if is_bare else None


def _is_needless(pair: _Pair, source: Source) -> bool:
    """Whether a product would need no bracket here, as in T(n/2)."""
    inside = kind(_unbraced(pair.bracket.children[1]))
    if inside in ("SYMBOL", "NUMBER"):
        return True
    touches = source.is_latex or span(pair.left)[1] == span(pair.right)[0]
    is_raised = kind(pair.right) == "power"
    return (
        touches and not is_raised and inside not in ("sum", "signed", "extreme", "over", "choose")
    )
