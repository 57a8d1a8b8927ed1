"""What an answer says, apart from the format in which it is shown.

A `str` is always plain text, and is escaped for each format. A sympy expression or a Relation is
mathematics.
"""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Style: TypeAlias = Literal["strong", "quiet", "good", "bad", "warn", "code"]

# A str, a sympy expression, a Relation, an int, a BigO, a Styled, or a tuple of these in a row.
Inline: TypeAlias = Any


@dataclass(frozen=True)
class Styled:
    content: Inline
    style: Style


@dataclass(frozen=True)
class BigO:
    """O(expr), Õ(expr) or Ω(expr)."""

    expr: Any
    kind: Literal["O", "soft", "Omega"] = "O"


@dataclass(frozen=True)
class Heading:
    content: Inline


@dataclass(frozen=True)
class Paragraph:
    content: Inline


@dataclass(frozen=True)
class Fields:
    """Labels, each with its value beside it."""

    rows: tuple[tuple[Inline, Inline], ...]


@dataclass(frozen=True)
class Grid:
    header: tuple[Inline, ...]
    rows: tuple[tuple[Inline, ...], ...]
    align: str = ""  # "l" or "r" for each column; left by default


@dataclass(frozen=True)
class Tree:
    """A line with lines nested below it."""

    content: Inline
    children: tuple["Tree", ...] = ()


Block: TypeAlias = Heading | Paragraph | Fields | Grid | Tree
Document: TypeAlias = tuple[Block, ...]
