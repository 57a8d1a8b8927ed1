"""The step, the start and the claim of a recursion, as relations between ordinary formulas."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, fresh_symbol, substitute, symbol
from boundcalc.expr.relation import NONNEGATIVE, ZERO, symbols_of
from boundcalc.expr.structure import is_whole, parts
from boundcalc.facts import Assumptions
from boundcalc.recursions.model import Recursion, solved_step
from boundcalc.syntax import to_ascii
from boundcalc.syntax.names import parts as name_parts
from boundcalc.syntax.read.entries import (
    SequenceEntry,
    excerpted,
    masked,
    sequence_entries,
    spare_letters,
)
from boundcalc.syntax.read.grammar import kind, parse, whole_span
from boundcalc.syntax.read.order_terms import order_letters
from boundcalc.syntax.read.reader import NO_SCOPE
from boundcalc.syntax.read.scanner import Scope
from boundcalc.syntax.read.source import Source

HORIZON = "T"
_WRAPPED = re.compile(r"(?:(?<![A-Za-z])E\}?\s*\[|\\mathbb\s*\{E\}|\\\||‖|\|\||\\l?Vert)\s*$")
_STEP = 'as in "a[t+1] <= (1 - c/t) a[t] + b/t^2"'


class EntryBound(NamedTuple):
    """`name[at] op value`, where `op` is <, <=, == or <~."""

    at: str
    op: str
    value: Source


@dataclass(frozen=True)
class RecursionText:
    """In the `sides` of the step, two spare `letters` stand for an entry and for the next.

    The first of these is the entry at `index` + `offset`.
    """

    name: str
    index: str
    offset: int
    letters: tuple[str, str]
    sides: tuple[Source, Source]
    op: str
    start: EntryBound
    claim: EntryBound | None

    @classmethod
    def read(
        cls,
        step: str,
        start: str | None,
        claim: str | None = None,
        others: Sequence[str] = (),
        valued: Collection[str] = (),
        scope: Scope = NO_SCOPE,
    ) -> "RecursionText":
        """`others` are the remaining texts of the question, and `valued` the names with values."""
        source = Source(step)
        name, index, is_call = _sequence(source, Source(start or ""))
        own = _own(source, name, is_call)
        _refuse_wrapped(source, own, name, index)
        offset = _offset(source, own, name, index)
        if not start or not start.strip():
            raise BoundcalcError(f'The start is missing. Give it as in --start "{name}[1] <= A".')
        letters = spare_letters([step, start, claim or "", *others, *scope.symbols], 2)
        masks = [(x, letters[x.shift[1] - offset]) for x in own if x.shift]
        source = masked(source, [*masks, *_step_sizes(source, name, index, valued)])
        left, op, right = _relation(source, scope, f"A step is one relation, {_STEP}.")
        if op not in ("<=", "=="):
            raise BoundcalcError(f"The sign of a step is <= or =, {_STEP}.")
        begun = _bound("start", Source(start), name, is_call, letters[0], scope)
        if begun.op not in ("<=", "=="):
            raise BoundcalcError(f'The sign of the start is <= or =, as in "{name}[1] <= A".')
        asked = None
        if claim is not None:
            text = Source(claim)
            if _own(text, name, is_call):
                text = masked(text, _step_sizes(text, name, index, valued))
            asked = _bound("claim", text, name, is_call, letters[0], scope)
        return cls(name, index, offset, (letters[0], letters[1]), (left, right), op, begun, asked)

    def recursion(
        self,
        formulas: Sequence[sp.Expr],
        guards: Sequence[sp.Expr],
        region: Assumptions,
        beside: Sequence[Any] = (),
    ) -> Recursion:
        """`formulas` are the sides of the step, then the index and the value of the start."""
        left, right, first, start = formulas
        taken = symbols_of(*formulas, *guards, *region.assume, *beside, symbol(HORIZON))
        if any(x.name == self.index for x in symbols_of(first, start)):
            raise BoundcalcError(
                f"{self.index} is the index of the step, so it cannot stand in the start. "
                "Give that symbol another name."
            )
        self.refuse_entries(symbols_of(*formulas, *region.assume), symbols_of(*formulas))
        if not is_whole(first, region.integers) or region.side(first) != 1:
            raise BoundcalcError(
                f"The start is at the index {to_ascii(first)}, which must be whole and at least 0."
            )
        t = fresh_symbol("t", taken) if self.index == HORIZON else symbol(self.index)
        x = symbol(fresh_symbol("x", [*taken, t]).name, NONNEGATIVE)
        following = symbol(self.letters[1])
        names = {self.letters[0]: x, self.letters[1]: following, self.index: t - self.offset}
        step = substitute(Relation(left, "==" if self.op == "==" else "<=", right), names)
        if (solved := solved_step(step, following, t, first, region)) is None:
            raise BoundcalcError(
                f"This step bounds the next entry from below. It must bound it from above, {_STEP}."
            )
        kept = tuple(substitute(guard, names | {following.name: solved}) for guard in guards)
        lost = (p for side in (step.left, step.right) for p in parts(side) if not p.has(following))
        kept += tuple(p for p in lost if p.args and not (p.is_Add or p.is_Mul or solved.has(p)))
        if build.sign(start) == -1:
            raise BoundcalcError(f"The sequence is nonnegative, so it cannot start at {start}.")
        is_zero = start == ZERO
        exactly = self.op == "==", self.start.op == "==" or is_zero
        return Recursion(self.name, t, x, solved, first, start, *exactly, kept)

    def refuse_entries(
        self, symbols: Sequence[sp.Symbol], own: Sequence[sp.Symbol], valued: Collection[str] = ()
    ) -> None:
        """No symbol may look like an entry of a sequence, since nothing would tie it to that.

        The `own` symbols of the recursion may be a₀ or η₀, and `valued` has the step sizes η_t.
        """
        places = {HORIZON, *([self.claim.at.strip()] if self.claim else [])}
        for x in symbols:
            found = name_parts(x.name)
            stem, script = replace(found, subscripts=()).name, "_".join(found.subscripts)
            is_stray = x not in own and (script.isdigit() or script in places)
            if self.index in re.findall(r"[^\W\d_]+", script):
                raise BoundcalcError(
                    f"{x} has the index {self.index}, but would be taken as a constant here. Write "
                    f"an entry as {self.name}[{self.index}] in the step, and the formula of any "
                    "other sequence in its place."
                )
            if is_stray and stem == self.name:
                raise BoundcalcError(
                    f"{x} would be a new symbol here, and not an entry of {stem}. Name the value "
                    f'of the start, as in --start "{stem}[{self.start.at}] = A", and use that name.'
                )
            if is_stray and f"{stem}_{self.index}" in valued:
                raise BoundcalcError(
                    f"{x} would be a new symbol here, and not {stem}_{self.index} at "
                    f"{self.index} = {script}. Write its formula in."
                )


def _sequence(step: Source, start: Source) -> tuple[str, str, bool]:
    """The names of the sequence and of its index, and whether entries have round brackets."""
    found = [x for x in sequence_entries(step) if x.shift]
    begun = [x.name for x in sequence_entries(start)]
    shifted = [x for x in found if x.shift and x.shift[1]]
    marked = [x for x in shifted if x.shape != "("] or [x for x in shifted if x.name in begun]
    entry = next((x for x in marked if x.name in begun), marked[0] if marked else None)
    if entry is None or entry.shift is None:
        raise BoundcalcError(
            f"A step relates two successive entries of a sequence, {_STEP}. Give the quantity a "
            "name of one word."
        )
    return entry.name, entry.shift[0], entry.shape == "("


def _own(source: Source, name: str, is_call: bool) -> list[SequenceEntry]:
    found = sequence_entries(source, name)
    return [x for x in found if x.name == name and (is_call or x.shape != "(")]


def _refuse_wrapped(
    source: Source, entries: Sequence[SequenceEntry], name: str, index: str
) -> None:
    for entry in entries:
        if wrapped := _WRAPPED.search(source.text[: entry.start]):
            message = (
                "The entries of a recursion are plain nonnegative numbers. Give this norm or "
                f"expectation a name, and write the step in {name}[{index}] for it."
            )
            raise source.error(message, wrapped.start(), entry.end)


def _offset(source: Source, entries: Sequence[SequenceEntry], name: str, index: str) -> int:
    last = max(x.shift[1] for x in entries if x.shift and x.shift[0] == index)
    for entry in entries:
        if entry.shift is None or entry.shift[0] != index:
            message = f"A step may hold only {name}[{index}] and the entry next to it."
            raise source.error(message, entry.start, entry.end)
        if entry.shift[1] < last - 1:
            message = (
                "This step is of second order or higher: it must relate two successive entries. "
                "Bound a weighted sum of entries as one sequence."
            )
            raise source.error(message, entry.start, entry.end)
    if last > 1:
        raise BoundcalcError(f"Write the step with {name}[{index}+1] and {name}[{index}].")
    return last - 1


def _step_sizes(
    source: Source, name: str, index: str, valued: Collection[str]
) -> list[tuple[SequenceEntry, str]]:
    """Masks for η[t], which is the symbol η_t and must be given a formula."""
    masks = []
    for entry in sequence_entries(source, name):
        if entry.name == name or entry.shape == "(" or not entry.shift or entry.shift[0] != index:
            continue
        spelt = f"{entry.name}_{index}"
        if entry.shift[1] or spelt not in valued:
            message = (
                f"{entry.name} is a second sequence, and only {name} may be unknown. Write its "
                f"formula in, or give {spelt} a value, as in {spelt}=c/{index}."
            )
            raise source.error(message, entry.start, entry.end)
        if entry.shape == "[":
            head = source.text[entry.start : entry.end].partition("[")[0]
            masks.append((entry, f"{head}_{entry.index.strip()}"))
    return masks


def _relation(source: Source, scope: Scope, expected: str) -> tuple[Source, str, Source]:
    """The lesser side, the sign and the greater side."""
    statement, *more = parse(source, scope).children
    if more or kind(statement) == "membership" or len(statement.children) != 3:
        raise BoundcalcError(expected)
    first, sign, second = statement.children
    sides = [excerpted(source, *whole_span(side)) for side in (first, second)]
    left, right = sides[:: -1 if ">" in sign else 1]
    return left, sign.value.replace(">", "<"), right


def _bound(
    what: str, source: Source, name: str, is_call: bool, letter: str, scope: Scope
) -> EntryBound:
    example = f'"{name}[1] <= A"' if what == "start" else f'"{name}[t] <= C/t"'
    expected = f"The {what} bounds one entry of {name} from above, as in {example}."
    own = _own(source, name, is_call)
    if not own:
        others = [x.name for x in sequence_entries(source) if x.shape != "("]
        speaks = f"The {what} speaks of {others[0]}, but the step of {name}. " if others else ""
        raise BoundcalcError(speaks + expected)
    # In a[t] <= a_0 q^t, the a_0 is a symbol.
    own = [x for x in own if x.shape == "["] or own
    if own[1:]:
        message = (
            f"The {what} may hold only one entry. Name the value of the start, as in "
            f'--start "{name}[0] = A", and use that name.'
        )
        raise source.error(message, own[1].start, own[1].end)
    left, op, right = _relation(masked(source, [(own[0], letter)]), scope, expected)
    if op == "==" and right.text.strip() == letter:
        left, right = right, left
    if left.text.strip() != letter or op == "!=":
        raise BoundcalcError(expected)
    orders = frozenset() if op == "<~" else order_letters(parse(right, scope), right.text.strip())
    if op == "==" and "Theta" in orders:
        raise BoundcalcError(f"{expected} Write O in place of Θ.")
    return EntryBound(own[0].index, op, right)


def with_whole_start(region: Assumptions, first: sp.Expr) -> Assumptions:
    """A symbol that is an index, alone or plus a whole number, is whole."""
    number, rest = first.as_coeff_Add()
    is_index = number.is_Integer and rest.is_Symbol
    return replace(region, integers=region.integers | {rest}) if is_index else region
