"""Events, the conditions of an expectation, and the range of an extremum."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import pairwise

from lark import Token

from boundcalc.checker.opaque.spelling import COMPARISONS, WHOLE
from boundcalc.errors import BoundcalcError
from boundcalc.syntax.read.brackets import (
    Bracket,
    Item,
    Items,
    applied,
    at,
    extent,
    is_event,
    kind_of,
    split,
    unbraced,
    visible,
)
from boundcalc.syntax.read.source import Source

_HEADS = {sign: head for head, sign in COMPARISONS.items()}


class EventReader(ABC):
    def __init__(self, source: Source) -> None:
        self.source = source

    @abstractmethod
    def formula(self, items: Items) -> list[Item]:
        """The same, with each opaque term in it as one bracket."""

    def error(self, message: str, items: Items) -> BoundcalcError:
        return self.source.error(message, *extent(items))

    def operand(self, items: Items, owner: Items) -> list[Item]:
        if not items:
            raise self.error("Something is missing here.", owner)
        return self.formula(items)

    def arguments(self, bracket: Bracket) -> list[Items]:
        return [self.operand(part, [bracket]) for part in split(bracket.items, "COMMA")]

    def labels(self, items: Items, owner: Items) -> list[Items]:
        """The subscript or the condition of an operator. It only tells one from another."""
        found: list[Items] = []
        found += [[at("SYMBOL", "dots", x)] for x in items if kind_of(x) == "dots"]
        for part in split(items, lambda item: kind_of(item) in ("COMMA", "dots")):
            drawn, *law = split(part, "sim")
            if len(law) == 1:
                tuples = visible(drawn[0], "(") if len(drawn) == 1 else None
                each = self.arguments(tuples) if tuples else [self.operand(drawn, owner)]
                found += [[applied("sim", part, x, self.operand(law[0], owner))] for x in each]
            else:
                found.append(
                    self.event(part, owner) if is_event(part) else self.operand(part, owner)
                )
        return found

    def event(self, items: Items, owner: Items) -> list[Item]:
        if not items:
            raise self.error("An event is missing here.", owner)
        kinds = [*map(kind_of, items)]
        if "less" in kinds:
            kept, *removed = split(items, "less")
            if {"or", "and", "COMMA", "JOIN", "MEET", "in", "outside", "RELATION"} & {*kinds}:
                raise self.error("Put brackets around each event of this difference.", items)
            others = ([applied("not", items, self.event(part, items))] for part in removed)
            return [applied("and", items, self.event(kept, items), *others)]
        for head, lattice, signs in (("or", "JOIN", ("or",)), ("and", "MEET", ("and", "COMMA"))):
            parts = split(items, lattice)
            if len(parts) == 1 or not all(map(is_event, parts)):
                parts = split(items, lambda item: kind_of(item) in signs)  # noqa: B023
            if len(parts) > 1:
                if head == "or" and {"and", "COMMA"} & {*kinds}:
                    raise self.error("Put brackets around the union or the intersection.", items)
                return [applied(head, items, *(self.event(part, items) for part in parts))]
        if kinds[0] == "not":
            return [applied("not", items, self.event(items[1:], items))]
        if kinds.count("outside") == 1:
            inside = [at("SIGN", "in", x) if kind_of(x) == "outside" else x for x in items]
            return [applied("not", items, self.event(inside, items))]
        if "in" in kinds or "RELATION" in kinds:
            links = list(self.conditions(items))
            return [applied("and", items, *links)] if links[1:] else list(links[0])
        if kinds[-2:-1] == ["RAISE"] and unbraced(items[-1]) in ("c", "C"):
            return [applied("not", items, self.event(items[:-2], items))]
        if len(items) == 1 and (inner := visible(items[0], "([\\{") or _braces(items[0])):
            return self.event(inner.items, items)
        named = self.formula(items)
        if len(named) > 1 or kind_of(named[0]) not in ("SYMBOL", "entry", "call"):
            raise self.error("This is no event. Write one like X >= t, or A ∪ B.", items)
        return named

    def conditions(self, items: Items) -> Iterator[Items]:
        """The links of a chain of relations, or of x ∈ [a, b]."""
        (member, *sets), is_count = split(items, "in"), False
        sides, signs = split(items, "RELATION"), [x for x in items if kind_of(x) == "RELATION"]
        if sets:
            if sets[1:] or signs or not sets[0]:
                raise self.error("This cannot be read. Write one like x ∈ A.", items)
            interval = sets[0][0] if len(sets[0]) == 1 else None
            listed = interval and (visible(interval, "\\") or _braces(interval))
            if listed and len(member) == 1 and "dots" in map(kind_of, listed.items):
                yield from self.counted([*member, at("RELATION", "==", *items), *listed.items])
                return
            ends = _ends(interval) if isinstance(interval, Bracket) else None
            if not isinstance(interval, Bracket) or ends is None:
                pair = (self.operand(part, items) for part in (member, sets[0]))
                yield [applied("in", items, *pair)]
                return
            sides, is_count = (
                [ends[0], member, ends[1]],
                "COMMA" not in map(kind_of, interval.items),
            )
            signs = ["<" if x in "()" else "<=" for x in (interval.shape, interval.closing.value)]  # type: ignore[misc]
        for (a, b), sign in zip(pairwise(sides), signs, strict=True):
            if sign not in _HEADS:
                raise self.error("An event needs its constant.", items)
            yield [
                applied(_HEADS[str(sign)], items, self.operand(a, items), self.operand(b, items))
            ]
        if is_count:
            yield self.whole(member)

    def whole(self, member: Items) -> Items:
        return [applied("in", member, self.formula(member), [at("SYMBOL", WHOLE, *member)])]

    def range(self, script: Bracket) -> tuple[list[Token], list[Items]]:
        """The variables and the conditions of x, y ∈ A, 1 ≤ i ≤ n, i = 1, …, n or x: g(x) ≤ 1."""
        declared, *such = split(script.items, lambda item: kind_of(item) in (":", "given"))
        kinds = [*map(kind_of, declared)]
        if "dots" in kinds and kinds[:2] == ["SYMBOL", "RELATION"] and declared[1] == "==":
            return [_symbols(declared[:1])[0]], [*self.counted(declared), *self.limits(such)]
        variables: list[Token] = []
        conditions: list[Items] = []
        waiting: list[Token] = []
        for part in split(declared, "COMMA"):
            sides = split(part, lambda item: kind_of(item) in ("RELATION", "in"))
            own = sides[len(sides) == 3 or not _symbols(sides[0])] if sides[1:] else part
            if len(found := _symbols(own)) != 1 or "!=" in part or (not sides[1:] and part[1:]):
                raise self.error(
                    "It is unclear which symbol this binds. Write x, x ∈ A, 1 ≤ i ≤ n or "
                    "x: g(x) ≤ 1.",
                    [script],
                )
            variables += [x for x in found if x not in variables]
            if not sides[1:]:
                waiting += found
                continue
            is_shared = len(own) == 1 and own == sides[0]
            for each in [*([x, *part[1:]] for x in waiting if is_shared), part]:
                conditions += self.conditions(each)
            waiting = []
        return variables, [*conditions, *self.limits(such)]

    def limits(self, such: list[list[Item]]) -> Iterator[Items]:
        for part in (part for items in such for part in split(items, "COMMA") if part):
            yield from self.conditions(part) if is_event(part) else [self.event(part, part)]

    def counted(self, items: Items) -> list[Items]:
        """The conditions of i = 1, …, n and of i = 1, 2, …, n."""
        first, *last = split(items[2:], "dots")
        low, *steps = split(first, "COMMA")
        numerals = [x[0] for x in (low, *steps) if [*map(kind_of, x)] == ["NUMBER"]]
        counts = [int(x) for x in map(str, numerals) if x.isdigit()]
        is_even = not steps or counts == [counts[0] + k for k in range(len(steps) + 1) if counts]
        if (
            not is_even
            or (steps and not counts)
            or len(last) > 1
            or "COMMA" in map(kind_of, last[0])
        ):
            raise self.error("Only steps of 1 are read, as in i = 1, …, n.", items)
        sign = at("RELATION", "<=", *items)
        return [*self.conditions([*low, sign, items[0], sign, *last[0]]), self.whole(items[:1])]


def _symbols(items: Items) -> list[Token]:
    """Those outside any subscript."""
    found: list[Token] = []
    for item in items:
        if isinstance(item, Bracket):
            found += _symbols(item.items) if item.shape != "_" else []
        elif item.type == "SYMBOL" and item not in ("e", "pi"):
            found.append(item)
    return list(dict.fromkeys(found))


def _ends(interval: Bracket) -> list[list[Item]] | None:
    """Of (a, b], and of [n], which runs from 1 to n."""
    ends = split(interval.items, "COMMA")
    if len(ends) == 1 and interval.shape == "[":
        return [[at("NUMBER", "1", interval)], *ends]
    return ends if len(ends) == 2 and interval.shape in ("(", "[") else None


def _braces(item: Item) -> Bracket | None:
    return item if isinstance(item, Bracket) and item.shape == "{" else None
