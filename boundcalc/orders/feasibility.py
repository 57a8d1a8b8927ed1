"""Where the symbols that are sought can have given signs."""

from collections.abc import Sequence

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.facts.elimination import eliminated
from boundcalc.facts.orthants import Orthant, orthants
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.setting import Empty, Setting, Stuck

Room = tuple[Relation, ...] | None  # None if it could not be worked out.


def room_of(over: Sequence[sp.Symbol], setting: Setting, orthant: Orthant) -> Room:
    """What the limits on the parameters ask of the constants and the signed symbols."""
    own, deciding = setting.on(orthant), {*setting.constants, *setting.signed}.difference(over)
    limits = (r for r in setting.assume if not r.free_symbols.isdisjoint(over))
    if own is None or all(r.free_symbols.isdisjoint(deciding) for r in limits):
        return ()
    left: list[Relation] | None = list(own.assume)
    for x in orthant.symbols(over):
        left = left and eliminated(left, x, x in own.integers)
    if left is None:
        return None
    return tuple(r for r in left if r not in setting.assume and r.free_symbols & deciding)


def has_room(room: Room, setting: Setting) -> bool:
    """Whether it is shown to be there all over the setting."""
    try:
        return room is not None and all(
            r in setting.assume or surely_holds(r, setting) for r in room
        )
    except (Stuck, Empty):
        return False


def surely_holds(relation: Relation, setting: Setting) -> bool:
    parts = ((orthant, setting.on(orthant)) for orthant in orthants(setting.signed))
    return all(AsymptoticRegion(own).surely_holds(x.put(relation)) for x, own in parts if own)
