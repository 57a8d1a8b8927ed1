r"""The index, the limits and the reach of each sum, product and integral.

The lexer leaves `sum(f, t, 1, T)` and `\sum_{t=1}^T f` as they stand. Both become the tokens
BINDER, the index, and three brackets: the limits and the term. Among opaque terms a sum may have
another range, such as i ∈ S. That stands for the lower limit, and the upper one is empty.
"""

import re
from dataclasses import replace
from itertools import pairwise

from lark import Token

from boundcalc.errors import BoundcalcError
from boundcalc.syntax import names
from boundcalc.syntax.read.brackets import (
    Bracket,
    Item,
    Items,
    at,
    extent,
    flat,
    kind_of,
    nested,
    split,
    unbraced,
)
from boundcalc.syntax.read.source import Source

_ENDS_FORMULA = ("RELATION", "IN", "COMMA", "OVER", "CHOOSE", "MEET", "JOIN", "given")
_OPERATORS = ("RAISE", "TIMES", "SLASH")
_EXAMPLES = {
    "sum": r"sum(1/t, t, 1, T) or \sum_{t=1}^T 1/t",
    "prod": r"prod(1 + 1/t, t, 1, T) or \prod_{t=1}^T (1 + 1/t)",
    "integral": r"integral(x^2, x, 0, 1) or \int_0^1 x^2 dx",
}


def with_binders(tokens: list[Token], source: Source, any_range: bool = False) -> list[Token]:
    if all(token.type != "BINDER" for token in tokens):
        return tokens
    has_integral = any(token.type == "BINDER" and token == "integral" for token in tokens)
    reader = BinderReader(source, any_range, has_integral)
    return list(flat(reader.folded(nested(tokens, source.text))))


def reach(items: Items, ends: tuple[str, ...]) -> int:
    """How many of them come before the first of `ends`. The sign of an operand ends nothing."""
    kinds = ["RAISE", *map(kind_of, items)]
    for i, (before, kind) in enumerate(pairwise(kinds)):
        is_unary = kind in ("PLUS", "MINUS") and before in (*_OPERATORS, "_")
        if kind in ends and not (is_unary and (before != "_" or kinds[i - 1] == "OPERATOR")):
            return i
    return len(items)


def _braced(items: Items, *place: Item) -> Bracket:
    opening = at("OPEN", "{", *(place or items))
    return Bracket(opening, items, opening.update("CLOSE", "}"), "{")


def _index_of(item: Item) -> "Item | None":
    """Of a folded sum or product."""
    is_folded = isinstance(item, Bracket) and [*map(kind_of, item.items[:1])] == ["BINDER"]
    return item.items[1] if isinstance(item, Bracket) and is_folded else None


class BinderReader:
    def __init__(self, source: Source, any_range: bool, has_integral: bool) -> None:
        self.source, self.any_range = source, any_range
        self.has_integral = has_integral  # Its variable is not whole, even as the limit of a sum.

    def error(self, message: str, place: Items) -> BoundcalcError:
        return self.source.error(message, *extent(place))

    def folded(self, items: Items) -> list[Item]:
        """From the right, so that a sum finds those in its term already folded."""
        done = [
            replace(x, items=self.folded(x.items)) if isinstance(x, Bracket) else x for x in items
        ]
        for i in reversed(range(len(done))):
            if isinstance(sign := done[i], Token) and sign.type == "BINDER":
                done[i:] = self.binder(sign, done[i + 1 :])
        if any(kind_of(x) == "BINDER" and x == "integral" for x in items):
            for i in (i for i in range(len(done)) if self.differential(done, i, is_tight=True)):
                raise self.error(
                    "This belongs to no integral. For a product, put in a *.", done[i : i + 2]
                )
        return done

    def binder(self, sign: Token, rest: list[Item]) -> list[Item]:
        """It, folded, and the items that lie beyond it."""
        scripts = {
            x.shape: x for x in rest[:2] if isinstance(x, Bracket) and x.shape in ("from", "to")
        }
        head: list[Item] = [sign, *scripts.values()]
        after = rest[len(scripts) :]
        if not scripts:
            index, low, high, term = self.call(sign, rest[:1])
            length = 1
        elif sign == "integral":
            if len(scripts) < 2:
                raise self.unlike(sign, head)
            low, high = scripts["from"].items, scripts["to"].items
            index, term, length = self.integrand(head, after)
        else:
            index, low, high = self.range(sign, scripts.get("from"), scripts.get("to"))
            length = reach(after, ("PLUS", "MINUS", *_ENDS_FORMULA))
            for i in range(length - 1, 0, -1):  # In Σ_t a / Σ_t b the first sum ends at the slash.
                before = kind_of(after[i - 1])
                if _index_of(after[i]) == index and before not in ("FUNCTION", "RAISE", "BASE"):
                    length = i - (before in _OPERATORS)
            term = after[:length]
        place = [*head, *after[:length]]
        if not (low and term and (high or self.is_set(scripts.get("from"), scripts.get("to")))):
            raise self.unlike(sign, place)
        parts = [_braced(low), _braced(high, *(high or low)), _braced(term, *place)]
        return [_braced([sign, index, *parts], *place), *after[length:]]

    def is_set(self, below: Bracket | None, above: Bracket | None) -> bool:
        """Whether the range is one like i, i ∈ S, i = 1, …, n or i, j = 1, and may be."""
        kinds = [kind_of(unbraced(x)) for x in below.items] if below else []
        if above:
            signs = [x for x in below.items if kind_of(x) == "RELATION"] if below else []
            return self.any_range and kinds[:2] == ["SYMBOL", "COMMA"] and signs == ["=="]
        return (
            self.any_range
            and kinds[:1] == ["SYMBOL"]
            and ("RELATION" not in kinds or "dots" in kinds)
        )

    def unlike(self, sign: Token, place: Items) -> BoundcalcError:
        message = f"This needs an index, both limits and a term, as in {_EXAMPLES[sign]}."
        return self.error(message, place)

    def call(self, sign: Token, rest: Items) -> tuple[Item, Items, Items, Items]:
        """sum(f, t, 1, T), or as sympy prints it, Sum(f, (t, 1, T))."""
        args = split(rest[0].items, "COMMA") if rest and isinstance(rest[0], Bracket) else []
        if len(args) == 2 and len(args[1]) == 1 and isinstance(inner := args[1][0], Bracket):
            args[1:] = split(inner.items, "COMMA")
        if len(args) != 4 or [*map(kind_of, args[1])] != ["SYMBOL"]:
            raise self.unlike(sign, [sign, *rest])
        return args[1][0], args[2], args[3], args[0]

    def range(
        self, sign: Token, below: Bracket | None, above: Bracket | None
    ) -> tuple[Item, Items, Items]:
        """From t = 1 with an upper limit, 1 ≤ t ≤ T, or t ≥ 1."""
        place: list[Item] = [sign, *(x for x in (below, above) if x)]
        items = below.items if below else []
        if below and above and self.is_set(below, above):  # From i, j = 1 up to n.
            variables, start = split(items, "RELATION")
            members = _braced([*start, at("SIGN", "dots", above), *above.items])
            return items[0], [*variables, at("SIGN", "in", below), members], []
        if self.is_set(below, above):
            return unbraced(items[0]), [unbraced(items[0]), *items[1:]], []
        sides = split(items, "RELATION")
        signs = [str(x) for x in items if kind_of(x) == "RELATION"]
        if not all(sides):
            raise self.unlike(sign, place)
        match signs, sides:
            case ["=="], [[index], low] if above:
                high = above.items
            case [">=" | ">" as first], [[index], low]:
                high = above.items if above else [at("INFINITY", "", *place)]
                low = self.stepped(low, "+") if first == ">" else low
            case ["<=" | "<" as first, "<=" | "<" as last], [low, [index], high] if not above:
                low = self.stepped(low, "+") if first == "<" else low
                high = self.stepped(high, "-") if last == "<" else high
            case _:
                raise self.unlike(sign, place)
        if kind_of(index) != "SYMBOL" or "COMMA" in map(kind_of, [*low, *high]):
            raise self.unlike(sign, place)
        return index, low, high

    def stepped(self, limit: Items, turn: str) -> list[Item]:
        """The first whole number past a strict limit."""
        if [*map(kind_of, limit)] == ["INFINITY"]:
            return list(limit)
        kinds = "".join("1" if str(x).isdigit() else kind_of(x) for x in limit)
        whole = "1" if self.has_integral else "1|SYMBOL((PLUS|MINUS)1)?"
        if not re.fullmatch(whole, kinds) or limit[0] in ("e", "pi"):
            opening = at("OPEN", "floor" if turn == "+" else "ceiling", *limit)
            limit = [Bracket(opening, limit, opening.update("CLOSE", ")"))]
        step = at("PLUS" if turn == "+" else "MINUS", turn, *limit), at("NUMBER", "1", *limit)
        return [*limit, *step]

    def integrand(self, head: Items, items: list[Item]) -> tuple[Item, Items, int]:
        """The variable, the integrand, and the number of items up to the differential."""
        items = items[: reach(items, _ENDS_FORMULA)]
        one = [at("NUMBER", "1", *head)]
        for is_tight in (True, False):
            found = []
            for i, item in enumerate(items):
                if end := self.differential(items, i, is_tight):
                    before = items[: i - (i > 0 and kind_of(items[i - 1]) == "TIMES")]
                    rest = self.beyond(items[end[1] :], end[0], is_first=not before)
                    found.append((end[0], [*(before or one), *rest], end[1] + len(rest)))
                elif i and kind_of(items[i - 1]) == "FRACTION" and isinstance(item, Bracket):
                    for k in range(len(item.items)):
                        end = self.differential(item.items, k, is_tight)
                        if end and end[1] == len(item.items):
                            top = replace(item, items=item.items[:k] or one)
                            rest = self.beyond(items[i + 2 :], end[0], True) if i == 1 else []
                            term = [*items[:i], top, *items[i + 1 : i + 2], *rest]
                            found.append((end[0], term, i + 2 + len(rest)))
            if found and (is_tight or not found[1:]):
                return found[0]
        raise self.error("An integral must end with its variable, as in dx.", head)

    def beyond(self, items: Items, variable: Token, is_first: bool) -> Items:
        """Those after a differential that belong to the integrand, as in dx/x or ∫ dx x²."""
        items = items[: reach(items, ("PLUS", "MINUS"))]
        if items and isinstance(x := items[0], Bracket) and x.shape == "(":
            is_tight = x.opening.start_pos == variable.end_pos
            if is_tight and [*map(kind_of, x.items)] == ["SYMBOL"]:
                message = "No integral is taken against a measure. Write its density, and dx."
                raise self.error(message, [variable, x])
        ends = (i for i in range(len(items)) if self.differential(items, i, is_tight=True))
        items = items[: next(ends, None)]
        is_held = variable in flat([x for x in items if _index_of(x) != variable])
        return items if is_held and (is_first or kind_of(items[0]) == "SLASH") else []

    def differential(self, items: Items, i: int, is_tight: bool) -> tuple[Token, int] | None:
        """The x of a dx that starts at `i`, and where that ends. Unless `is_tight`, of d x too."""
        first, second = unbraced(items[i]), next(iter(items[i + 1 :]), None)
        if not isinstance(first, Token) or first.type != "SYMBOL" or first[0] != "d":
            return None
        stem = names.parts(first[1:]).stem
        if first != "d" and (len(stem) == 1 or stem in names.GREEK):
            found = first.update(value=names.parts(first[1:]).name), i + 1
        elif first == "d" and isinstance(second, Token) and second.type == "SYMBOL":
            typed = self.source.excerpt(*extent([first]))
            if is_tight and typed == "d" and first.end_pos != second.start_pos:
                return None
            found = second, i + 2
        else:
            return None
        return None if kind_of(next(iter(items[found[1] :]), None)) == "RAISE" else found
