"""Reading formulas, relations and claims. The text is never run as code."""

import re
from dataclasses import dataclass
from typing import Literal, cast

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import build
from boundcalc.expr.relation import ZERO, Relation
from boundcalc.syntax import names
from boundcalc.syntax.read.ambiguity import refuse_ambiguity
from boundcalc.syntax.read.builder import Reading, reading
from boundcalc.syntax.read.calls import check_calls, plain_words
from boundcalc.syntax.read.grammar import Node, kind, parse, span
from boundcalc.syntax.read.lexer import tokens
from boundcalc.syntax.read.scanner import Scope
from boundcalc.syntax.read.source import Source

NO_SCOPE = Scope()
_REVERSED = {">": "<", ">=": "<=", ">~": "<~"}
_DEFINITION = re.compile(
    r"(?P<name>[^=()]{1,300}?)(?:\((?P<arguments>[^=()]+)\)\s*)?"
    r"(?P<sign>:\s*=|[≔≜]|\\(?:coloneqq?|triangleq|defeq)(?![a-zA-Z])|=(?!=))"
)


@dataclass(frozen=True)
class Link:
    """One relation of a chain, turned so that its sign is <, <=, ==, != or <~."""

    left: Reading
    op: str
    right: Reading
    text: str
    typed_op: str

    @property
    def typed(self) -> tuple[Node, str, Node]:
        """Its syntax trees and its sign, the way round that they were typed."""
        first, second = (self.left, self.right)[:: 1 if self.op == self.typed_op else -1]
        return first.tree, self.typed_op, second.tree


def read(text: str | Source, scope: Scope = NO_SCOPE) -> Reading:
    """Read a formula, which may use the results of `scope`."""
    source, tree = _parsed(text, scope)
    first, *more = tree.children
    if more:
        message = "A comma has no place here. Write numbers like 1000000 and 0.05."
        raise source.error(message, *span(more[0]))
    if len(first.children) > 1:
        message = "This is a relation, not a formula. Give only the side that is the bound."
        raise source.error(message, *span(first.children[1]))
    return reading(first.children[0], source, scope)


def read_formula(text: str, scope: Scope = NO_SCOPE) -> sp.Expr:
    """Read a formula that uses no results.

    >>> read_formula(r"\\frac{8L^2}{n\\sigma}") == read_formula("8 L²/(nσ)")
    True
    """
    return _plain(read(text, scope))


def read_links(
    text: str, scope: Scope = NO_SCOPE, expected: str = "Write one like n >= 2."
) -> tuple[Link, ...]:
    """Read relations: one, a chain such as `0 < a <= 1`, or several with commas between."""
    source, tree = _parsed(text, scope)
    links = []
    for statement in tree.children[::2]:
        chain = statement.children
        if kind(statement) == "membership":
            member, _, above, low, _, high, below = chain
            chain = [low, above, member, below, high]
        if len(chain) == 1:
            raise source.error(f"This is not a relation. {expected}", *span(statement))
        sides = [reading(side, source, scope) for side in chain[::2]]
        for left, op, right in zip(sides, chain[1::2], sides[1:], strict=False):
            lesser, greater = (right, left) if op in _REVERSED else (left, right)
            typed = source.excerpt(*span(statement))
            links.append(Link(lesser, _REVERSED.get(op, op.value), greater, typed, op.value))
    return tuple(links)


def read_relations(text: str, scope: Scope = NO_SCOPE) -> tuple[Relation, ...]:
    """Read relations that use no results.

    >>> read_relations("1 >= a > 0")
    (Relation(left=a, op='<=', right=1), Relation(left=0, op='<', right=a))
    """
    return tuple(
        relation(link, _plain(link.left), _plain(link.right)) for link in read_links(text, scope)
    )


def relation(link: Link, left: sp.Expr, right: sp.Expr) -> Relation:
    """The link as an assumption, between its sides as they have been worked out."""
    if link.op == "<~" or not (link.left.explicit and link.right.explicit):
        raise BoundcalcError(
            f"An assumption needs its constant: write {link.left.text} <= C ({link.right.text})."
        )
    if link.op == "!=":
        return Relation(ZERO, "<", build.absolute(build.add([left, -right])))
    return Relation(left, cast(Literal["<", "<=", "=="], link.op), right)


def read_name(text: str) -> str:
    """The name in JSON of a symbol, however it is spelt.

    >>> read_name("λ"), read_name("sigma_0"), read_name(r"\\varepsilon")
    ('lam', 'sigma0', 'eps')
    """
    if not isinstance(text, str):
        raise BoundcalcError(f"The name of a symbol must be text, not {text!r}.")
    name = names.parts(text).name if names.WORD.fullmatch(text) else spelt_name(text)
    if name in ("e", "pi"):
        raise BoundcalcError(f"{text} is a number, so it cannot be the name of a symbol.")
    if not names.is_symbol(name):
        raise BoundcalcError(f"{text!r} cannot be the name of a symbol. Use one like n, KL or L_k.")
    return name


def spelt_name(text: str) -> str:
    """The name of the symbol that is the whole text, or "" if there is none."""
    try:
        found = tokens(Source(text), NO_SCOPE)
    except BoundcalcError:
        return ""
    return str(found[0].value) if [token.type for token in found] == ["SYMBOL"] else ""


@dataclass(frozen=True)
class Definition:
    """`name = formula`. It `may_be_value` unless it has arguments or a sign such as :=."""

    name: str
    formula: Source
    may_be_value: bool

    @property
    def looks_like_value(self) -> bool:
        """Whether it is typed as values are, with no space before the sign."""
        before = self.formula.typed.partition("=")[0]
        return self.may_be_value and before.isidentifier()


def definition(text: str) -> Definition | None:
    r"""The parts of a formula that is pasted with its name.

    >>> found = definition(r"m(\varepsilon) \coloneqq 9/\varepsilon^2")
    >>> found.name, read(found.formula).shape
    ('m', 9/eps**2)
    """
    source = Source(text)
    match = _DEFINITION.match(source.text)
    if not match or not (name := spelt_name(match["name"])):
        return None
    arguments = re.split("[,;]", match["arguments"]) if match["arguments"] else []
    if not all(map(spelt_name, arguments)):
        return None
    source.text = source.text[match.end() :].rjust(len(source.text))
    return Definition(name, source, match["sign"] == "=" and not arguments)


def words_of(text: str | Source, scope: Scope) -> set[str]:
    """The results in a text, and the symbols that stand with no bracket. Nothing is worked out."""
    try:
        source = text if isinstance(text, Source) else Source(text)
        return plain_words(parse(source, scope), source)
    except BoundcalcError:  # It is reported when the text is read.
        return set()


def _parsed(text: str | Source, scope: Scope) -> tuple[Source, Node]:
    source = text if isinstance(text, Source) else Source(text)
    tree = parse(source, scope)
    refuse_ambiguity(tree, source, scope)
    check_calls(tree, source, scope)
    return source, tree


def _plain(found: Reading) -> sp.Expr:
    if found.calls:
        raise BoundcalcError(f"The result {found.calls[0].id} cannot be used in {found.text}.")
    return found.shape
