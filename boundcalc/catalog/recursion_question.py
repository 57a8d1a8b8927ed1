"""From what the user gave to `recur` to a recursion and a claim: names checked, values put in."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from boundcalc.catalog.domains import report
from boundcalc.catalog.formulas import still_open
from boundcalc.catalog.library import Catalog
from boundcalc.catalog.question import Question, listed, pose, symbol_names
from boundcalc.catalog.recursion_text import HORIZON, RecursionText, with_whole_start
from boundcalc.catalog.result import check_value, no_such_symbol
from boundcalc.catalog.roles import outside_exponents
from boundcalc.errors import BoundcalcError, require_type
from boundcalc.expr import Relation, fresh_symbol, substitute, symbol
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.relation import NONNEGATIVE, POSITIVE, symbols_of
from boundcalc.expr.structure import is_whole, parts
from boundcalc.facts import Assumptions
from boundcalc.orders import Setting
from boundcalc.recursions import EntryClaim, Recursion
from boundcalc.recursions.powers import summands
from boundcalc.syntax import to_ascii
from boundcalc.syntax.read.entries import sequence_entries
from boundcalc.syntax.read.source import Source

_UNKNOWN_NAME = re.compile(r"(In --\w+: )?There is no symbol (\w+) in .* The symbols are (.*)\.")


@dataclass(frozen=True)
class RecursionQuestion:
    """`claim` is about the `horizon`, with a bound of 0, if none was made.

    A claim for every index has a counter of its own, which is `shown` as the index that was typed.
    Without a claim, the horizon is `shown` as its value, if it has one.
    `chosen` are the variables that the user named.
    """

    question: Question
    recursion: Recursion
    claim: EntryClaim
    sign: str | None
    horizon: sp.Symbol
    shown: Mapping[str, sp.Expr]
    chosen: tuple[str, ...] | None

    def at_horizon(self) -> "RecursionQuestion":
        """A claim up to a constant, with its index renamed to the horizon wherever it stands."""
        claim, horizon = self.claim, self.horizon
        if claim.counter is None or (claim.counter != horizon and horizon in self._symbols):
            entry = f"{self.recursion.name}[{HORIZON}]"
            raise BoundcalcError(f"This claim up to a constant must be about {entry}.")
        moved = {claim.counter.name: horizon - claim.at + claim.counter}
        claim = claim.given(moved)
        claim = replace(claim, region=with_whole_start(claim.region, horizon))
        return replace(self, recursion=self.recursion.given(moved), claim=claim)

    @property
    def _symbols(self) -> tuple[sp.Symbol, ...]:
        claim = self.claim
        return symbols_of(claim.bound, *claim.region.assume, *self.recursion.parameters)

    def settings(self) -> list[Setting]:
        """What O() may mean, the most uniform first. The horizon is always the large variable.

        Unless variables are chosen, a symbol is a constant if it would end in an exponent.
        """
        recursion, claim, horizon = self.recursion, self.claim, self.horizon
        region = claim.region
        if not recursion.first.is_number:  # At least one step is taken.
            region = region.where(Relation(recursion.first + 1, "<=", horizon))
        others = [x for x in self._symbols if x != horizon]
        if self.chosen is not None:
            choices = [[x for name in self.chosen for x in others if x.name == name]]
        else:
            formulas = (recursion.step, recursion.start, recursion.first, claim.bound)
            outside = set[str]().union(*map(outside_exponents, formulas))
            factor = recursion.affine[0] if recursion.affine else recursion.step
            terms = summands(factor, recursion.index) if recursion.affine else []
            moving = sp.Add(*(term for term in terms if term.has(recursion.index)))
            tracked = [x for x in others if x.name in outside]
            choices = [[x for x in tracked if not part.has(x)] for part in (moving, factor)] + [[]]
        whole = region.integers & {horizon, *recursion.first.free_symbols}
        whole |= {x for x in region.integers if x.name in self.question.domains.whole}
        found = (
            Setting((horizon, *x), horizon, region.assume, whole, frozenset(others).difference(x))
            for x in choices
        )
        return list(dict.fromkeys(found))


def pose_recursion(
    step: str,
    start: str | None,
    claim: str | None,
    catalog: Catalog,
    values: Mapping[str, Any],
    **options: Any,
) -> RecursionQuestion:
    require_type("step", step, str, 'a text such as "a[t+1] <= a[t]/2 + b"')
    for name, given in (("start", start), ("claim", claim)):
        require_type(name, "" if given is None else given, str, 'a text such as "a[1] <= A"')
    options["assume"] = listed(options["assume"])
    others = [*values, *map(str, [*values.values(), *options["assume"]])]
    text = RecursionText.read(step, start, claim, others, values, catalog.scope())
    _check_uses(text, values, options)
    at_horizon = {}
    if claim is None and HORIZON in values and text.index != HORIZON:  # Only the bound takes it.
        at_horizon = {HORIZON: _posed(text, catalog, values, options).values[HORIZON]}
        values = {name: value for name, value in values.items() if name != HORIZON}
    question = _posed(text, catalog, values, options)
    report(question.domains)
    bounds = question.bounds
    if order := next((x for x in bounds[:5] if not x.explicit), None):
        raise BoundcalcError(f"{order.label} needs its constant. Write a letter in place of the O.")
    formulas = [bound.expr for bound in bounds]
    on_index = [r for r in question.assume if text.index in {x.name for x in r.free_symbols}]
    fixed = tuple(r for r in question.assume if r not in on_index)
    region = Assumptions(fixed, frozenset(x for x in question.integers if x.name != text.index))
    region = with_whole_start(region, formulas[2])
    region.point()
    _check_powers(question, {*text.letters, *[text.index] * (not region.is_positive(formulas[2]))})
    guards = [guard for bound in bounds[:4] for guard in bound.guards]
    recursion = text.recursion(formulas[:4], guards, region, [*formulas, *on_index])
    text.refuse_entries(symbols_of(*formulas, *question.assume), recursion.parameters, values)
    known = {x.name: x for x in symbols_of(*formulas, *fixed)}
    horizon = symbol(HORIZON) if text.index == HORIZON else known.get(HORIZON, symbol(HORIZON))
    chosen = None if options["vars"] is None else tuple(symbol_names(options["vars"]))
    if text.claim is None:
        if on_index and text.index != HORIZON:
            raise BoundcalcError(
                f"{text.index} is the index of the step, so an assumption on it needs a --claim. "
                f"The entry that is asked for is {text.name}[{HORIZON}]."
            )
        region = with_whole_start(region.where(*on_index), horizon)
        asked = EntryClaim(horizon, sp.S.Zero, region)
        reached = [Relation(recursion.first, "<=", horizon), *region.assume]
        still_open(reached, at_horizon)
        for name, value in at_horizon.items():
            check_value(name, value, is_whole=True)
        return RecursionQuestion(question, recursion, asked, None, horizon, at_horizon, chosen)
    sign = text.claim.op if bounds[5].explicit else "<~"
    if sign == "==":
        raise BoundcalcError(f'A claim is an upper bound, as in "{text.name}[t] <= C/t".')
    asked = EntryClaim(formulas[4], formulas[5], region, sign == "<", bounds[5].guards)
    asked, shown = _counted(asked, text, recursion, on_index)
    return RecursionQuestion(question, recursion, asked, sign, horizon, shown, chosen)


def _check_uses(text: RecursionText, values: Mapping[str, Any], options: Mapping[str, Any]) -> None:
    index = text.index
    if index in values:
        raise BoundcalcError(
            f"{index} is the index of the step, so it cannot be given a value. To ask about one "
            f'entry, claim a bound on it, as in --claim "{text.name}[100] <= 1".'
        )
    if options["real"] is not None and index in symbol_names(options["real"]):
        raise BoundcalcError(
            f"{index} is the index of the step, which is whole. Leave it out of --real."
        )
    for assumption in (Source(each) for each in options["assume"] if isinstance(each, str)):
        for entry in sequence_entries(assumption):
            if (
                entry.name == text.name
                and entry.shape != "("
                and (entry.shift or entry.shape == "[")
            ):
                message = (
                    "An assumption cannot hold an entry of the sequence. Put a cap on it into the "
                    f'step, as in "{text.name}[{index}+1] <= min(D, ...)".'
                )
                raise assumption.error(message, entry.start, entry.end)


def _check_powers(question: Question, vanishing: set[str]) -> None:
    """0 to the power of a symbol has become 0, which is wrong for those that may be 0."""
    for power in (x for each in question.originals for x in parts(each.expr) if x.is_Pow):
        is_open = any(x.name in vanishing for x in symbols_of(power.exp))
        if is_open and substitute(power.base, question.values) == 0:
            raise BoundcalcError(
                f"With these values the base of {to_ascii(power)} is 0, and 0^0 has no value. "
                "Give other values, or start at a later index."
            )


def _posed(
    text: RecursionText, catalog: Catalog, values: Mapping[str, Any], options: Mapping[str, Any]
) -> Question:
    """Its bounds are the sides of the step, then the index and the value of start and claim."""
    ends = [part for end in (text.start, text.claim) if end for part in (end.at, end.value)]
    sources: list[Any] = [*text.sides, *ends]
    extra = [symbol(HORIZON), symbol(text.index)]
    try:
        return pose(sources, values=values, catalog=catalog, extra=extra, **options)
    except BoundcalcError as error:
        if (match := _UNKNOWN_NAME.fullmatch(str(error))) is None:
            raise
        known = set(match[3].split(", ")).difference(text.letters)
        message = no_such_symbol(match[2], ["the recursion"], known)
        raise BoundcalcError(f"{match[1] or ''}{message}") from None


def _counted(
    claim: EntryClaim, text: RecursionText, recursion: Recursion, limits: list[Relation]
) -> tuple[EntryClaim, dict[str, sp.Expr]]:
    """The claim with a counter for the index, from the first entry at which it has a value."""
    index, region = text.index, with_whole_start(claim.region, claim.at)
    if not is_whole(claim.at, region.integers):
        raise BoundcalcError(f"The claim is at the index {to_ascii(claim.at)}, which is not whole.")
    if claim.counter is None or claim.counter.name != index:
        if any(x.name == index for x in symbols_of(claim.at, claim.bound, *limits)):
            raise BoundcalcError(
                f"The claim is about {text.name}[{to_ascii(claim.at)}], so the index {index} of "
                f"the step has no meaning in it. Use one of the two throughout."
            )
        return replace(claim, region=region), {}
    for limit in limits:
        if claim.counter not in (limit.left, limit.right):
            raise BoundcalcError(
                f"The assumption {to_ascii(limit)} holds the index. It may only say for which "
                f'{index} the claim is made, as "{index} >= 2" does. State it for the first index.'
            )
    taken = symbols_of(claim.bound, *region.assume, *limits, *recursion.parameters, recursion.index)
    may_vanish = not region.is_positive(recursion.first)
    counter = symbol(fresh_symbol("N", taken).name, NONNEGATIVE if may_vanish else POSITIVE)
    claim = replace(claim, region=region.where(*limits)).given({index: counter})
    least = recursion.first - min(0, claim.at - counter)
    for skipped in range(3):
        with suppress(Undefined):
            for formula in (claim.bound, *claim.guards):
                substitute(formula, {counter.name: least + skipped})
            least += skipped
            break
    region = claim.region.where(Relation(least, "<=", counter))
    return replace(claim, region=region), {counter.name: symbol(index)}
