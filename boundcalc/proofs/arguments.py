"""What is put in for the symbols of a result must be what that result asks for."""

from collections.abc import Iterator

import sympy as sp

from boundcalc.catalog import Derivation, Use
from boundcalc.formula import Relation, substitute, symbol
from boundcalc.formula.smoothness import is_whole
from boundcalc.proofs.domain import ZERO
from boundcalc.proofs.findings import REFUTED, Check, Trust, judged
from boundcalc.proofs.replay import Replay, needs_of


def check_needs(replay: Replay) -> Iterator[Check | Trust]:
    for use in replay.derivation.all_uses:
        for name, wanted in needs_of(use.result).items():
            argument = use.arguments.get(name) or Derivation(symbol(name))
            demand = f"{use.result.label} needs {name} to bound the {' or the '.join(wanted)}"
            if argument.uses:
                yield from _results_put_in(replay, argument, wanted, demand)
            else:
                yield _formula_put_in(replay, argument.shape, wanted, demand)
        for name, argument in use.arguments.items():
            if argument.uses and name not in needs_of(use.result):
                given = " and ".join(dict.fromkeys(u.result.label for u in argument.uses))
                yield Trust((f"the use of {given} for {name} in {use.result.label}",))


def _formula_put_in(
    replay: Replay, formula: sp.Expr, wanted: tuple[str, ...], demand: str
) -> Check | Trust:
    own = replay.result.needs.get(formula.name) if formula.is_Symbol else None
    if own is None:
        return Trust(("that ", replay.fixed(formula), f" bounds the {' or the '.join(wanted)}"))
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
                yield Trust((f"that {argument.text} bounds the {' or the '.join(wanted)}",))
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
    if replay.result.discharges:
        yield Trust((f"the hypotheses of {' and '.join(replay.result.discharges)}",))


def _ranges(replay: Replay, use: Use) -> Iterator[Check | Trust]:
    """A result is stated for positive values of its symbols, and whole ones for some."""
    for name, x in use.result.symbols.items():
        value, where = replay.fixed(use.values.get(name, x)), f" for {name} in {use.result.label}"
        if not value.is_Symbol and replay.decide(Relation(ZERO, "<", value)).status != "proved":
            verdict = replay.decide(Relation(ZERO, "<=", value))
            put = (value, f", put in{where},")
            yield judged(
                "assumptions", verdict, (*put, " is not negative"), (*put, " can be negative")
            )
            yield Trust((f"that {use.result.label} also holds at {name} = 0",))
        if x in use.result.integers and not is_whole(value, replay.region.integers):
            yield Trust(("the use of ", value, f"{where}, although it need not be whole"))
