"""Tokens nested by their brackets, and flat again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from lark import Token

Item: TypeAlias = "Token | Bracket"
Items: TypeAlias = Sequence[Item]


@dataclass(frozen=True)
class Bracket:
    """`shape` is the first character of a plain bracket as it was typed, or the opening's value.

    An opaque term is a bracket with a `head`.
    """

    opening: Token
    items: Items
    closing: Token
    shape: str = ""
    head: str = ""


def nested(tokens: Iterable[Token], text: str) -> list[Item]:
    stack: list[list[Item]] = [[]]
    for token in tokens:
        if token.type == "OPEN":
            stack.append([token])
        elif token.type == "CLOSE":
            opening, *items = stack.pop()
            assert isinstance(opening, Token)
            typed = text[opening.start_pos : opening.end_pos].replace(r"\lbrack", "[")
            shape = typed[:1] if opening == "(" else opening.value
            stack[-1].append(Bracket(opening, items, token, shape))
        else:
            stack[-1].append(token)
    return stack[0]


def flat(items: Items) -> Iterator[Token]:
    for item in items:
        if isinstance(item, Token):
            yield item
            continue
        if item.head:
            yield at("OPAQUE", item.head, item.opening)
        yield from (item.opening, *flat(item.items), item.closing)


def extent(items: Items) -> tuple[int, int]:
    found = list(flat(items))
    return min(x.start_pos or 0 for x in found), max(x.end_pos or 0 for x in found)


def at(kind: str, value: str, *place: Item) -> Token:
    start, end = extent(place)
    return Token(kind, value, start_pos=start, end_pos=end)


def applied(head: str, place: Items, *args: Items) -> Bracket:
    """The opaque term that stands for the tokens of `place`."""
    start, end = extent(place)
    comma = Token("COMMA", ",", start_pos=start, end_pos=end)
    items = [item for arg in args for item in (comma, *arg)][1:]
    return Bracket(comma.update("OPEN", "("), items, comma.update("CLOSE", ")"), head=head)


def kind_of(item: "Item | None") -> str:
    """A token's type, a SIGN's value, or a bracket's shape."""
    if isinstance(item, Token):
        return str(item.value if item.type == "SIGN" else item.type)
    return item.head or item.shape if item else ""


def split(items: Items, is_separator: Callable[[Item], bool] | str) -> list[list[Item]]:
    """`is_separator` may be a kind."""
    parts: list[list[Item]] = [[]]
    for item in items:
        if kind_of(item) == is_separator if isinstance(is_separator, str) else is_separator(item):
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def unbraced(item: Item) -> Item:
    while isinstance(item, Bracket) and item.shape == "{" and len(item.items) == 1:
        item = item.items[0]
    return item


def visible(item: "Item | None", shapes: str = "([\\") -> Bracket | None:
    """The round, square or curly bracket that the item is."""
    found = item and unbraced(item)
    is_plain = isinstance(found, Bracket) and len(found.shape) == 1 and found.shape in shapes
    return found if isinstance(found, Bracket) and is_plain else None


def is_event(items: Items) -> bool:
    """Whether they hold a relation or a sign of sets, outside any subscript."""
    return any(
        kind_of(item) in ("RELATION", "or", "and", "not", "less", "in", "outside", "given")
        or (len(items) == 1 and (inner := visible(item)) is not None and is_event(inner.items))
        for item in items
    )
