"""What is put in for the symbols of a result must be what that result asks for."""

from collections.abc import Iterator

import sympy as sp

from boundcalc.catalog import Derivation, Use
from boundcalc.expr import Relation, substitute, symbol
from boundcalc.expr.relation import ZERO, declared_signs
from boundcalc.expr.structure import is_whole
from boundcalc.verifier.findings import REFUTED, Check, Trust, judged
from boundcalc.verifier.replay import Replay, needs_of


def check_needs(replay: Replay) -> Iterator[Check | Trust]:
    for use in replay.derivation.all_uses:
        for name, wanted in needs_of(use.result).items():
            argument = use.arguments.get(name) or Derivation(symbol(name))
            demand = f"{use.result.label} needs {name} to bound the {' or the '.join(wanted)}"
            if argument.uses:
                yield from _results_put_in(replay, argument, wanted, demand)
            else:
                yield _formula_put_in(replay, argument, wanted, demand)


def _formula_put_in(
    replay: Replay, argument: Derivation, wanted: tuple[str, ...], demand: str
) -> Check | Trust:
    formula = argument.shape
    own = replay.result.needs.get(formula.name) if formula.is_Symbol else None
    if not own or argument.has_order:
        shown = argument.text if argument.has_order else replay.fixed(formula)
        return Trust((shown, f" bounds the {' or the '.join(wanted)}"))
    if other := next((quantity for quantity in own if quantity not in wanted), None):
        return Check("needs", (f"{demand}, but here {formula} may bound the {other}",), REFUTED)
    return Check("needs", (f"{demand}, and this entry asks the same",))


def _results_put_in(
    replay: Replay, argument: Derivation, wanted: tuple[str, ...], demand: str
) -> Iterator[Check | Trust]:
    for given in (use.result for use in argument.uses):
        if given.quantity not in wanted or given.direction == "lower":
            below = " from below" * (given.direction == "lower")
            has = f"bounds the {given.quantity}{below}" if given.quantity else "names no quantity"
            yield Check("needs", (f"{demand}, but {given.label} {has}",), REFUTED)
            return
    if argument.sole is None:
        covers, is_less = replay.covers(argument)
        if covers.status != "proved":
            # Always less than the result is a slip. Otherwise it may be a change of scale.
            if is_less:
                fault = f"{demand}, but {argument.text} is less than the bound on it"
                yield judged("needs", covers, (f"{argument.text} is large enough",), (fault,))
            else:
                yield Trust((f"{argument.text} bounds the {' or the '.join(wanted)}",))
            return
    yield Check("needs", (f"{demand}, and {argument.text} does",))


def check_assumptions(replay: Replay) -> Iterator[Check | Trust]:
    for use in replay.derivation.all_uses:
        label = use.result.label
        for stated in use.result.assume:
            placed = replay.fixed(substitute(stated, use.values))
            shown = (stated,) if placed == stated else (stated, ", here ", placed)
            yield judged(
                "assumptions",
                replay.decide(placed),
                (f"{label} may assume ", *shown),
                (f"{label} assumes ", *shown, ", which this entry's assumptions do not give"),
            )
        yield from _ranges(replay, use)


def _ranges(replay: Replay, use: Use) -> Iterator[Check | Trust]:
    """A result is stated for the domains of its symbols, and for whole values of some."""
    for name, x in use.result.symbols.items():
        value, where = replay.fixed(use.values.get(name, x)), f" for {name} in {use.result.label}"
        if not replay.is_within(value, declared_signs(x)):
            verdict = replay.decide(Relation(ZERO, "<=", value))
            put = (value, f", put in{where},")
            yield judged(
                "assumptions", verdict, (*put, " is not negative"), (*put, " can be negative")
            )
            if x.is_positive:
                yield Trust((f"{use.result.label} also holds at ", x, " = 0"))
        if x in use.result.integers and not is_whole(value, replay.region.integers):
            between = (Relation(ZERO, "<", value), Relation(value, "<", sp.S.One))
            if all(replay.decide(relation).status == "proved" for relation in between):
                says = (value, f", put in{where}, lies between 0 and 1, but {name} is whole")
                yield Check("assumptions", says, REFUTED)
            else:
                yield whole_number(replay, use, name)


def whole_number(replay: Replay, use: Use, name: str) -> Trust:
    """The assertion that what fills a whole symbol is whole. Of a bound, that is its quantity."""
    x, argument = use.result.symbols[name], use.arguments.get(name)
    role = (", as ", x, f" in {use.result.label} must be")
    if argument is not None and argument.uses:
        least = " and at least 1" if x.is_positive else ""
        return Trust((f"what {argument.text} bounds is whole{least}", *role))
    return Trust((replay.fixed(use.values.get(name, x)), " is whole", *role))
