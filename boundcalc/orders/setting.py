"""What O() is taken to mean in one question, and the ways in which a search stops early."""

from dataclasses import dataclass, replace

import sympy as sp

from boundcalc.errors import Undecided
from boundcalc.expr import Relation


@dataclass(frozen=True)
class Setting:
    """The tracked variables, the one that is large, and the assumptions that cut out the region."""

    variables: tuple[sp.Symbol, ...]
    large: sp.Symbol | None = None
    assume: tuple[Relation, ...] = ()
    integers: frozenset[sp.Symbol] = frozenset()
    constants: frozenset[sp.Symbol] = frozenset()
    whole: tuple[sp.Expr, ...] = ()  # what equations have put in the place of integers

    def assuming(self, *relations: Relation) -> "Setting":
        return replace(self, assume=tuple(dict.fromkeys((*self.assume, *relations))))

    def without(self, *symbols: sp.Symbol) -> "Setting":
        """The setting with these variables, and every assumption about them, left out."""
        return Setting(
            tuple(x for x in self.variables if x not in symbols),
            None if self.large in symbols else self.large,
            tuple(r for r in self.assume if r.free_symbols.isdisjoint(symbols)),
            self.integers.difference(symbols),
            self.constants,
            tuple(x for x in self.whole if not x.has(*symbols)),
        )


class Stuck(Undecided):
    """No rule applies. `needs` is an assumption under which one would."""

    def __init__(self, reason: str, needs: Relation | None = None) -> None:
        super().__init__(reason)
        self.needs = needs


class Split(Exception):
    """The answer depends on the sign of `boundary`, a formula in the constants."""

    def __init__(self, boundary: sp.Expr) -> None:
        super().__init__(boundary)
        self.boundary = boundary


class Empty(Exception):
    """No point meets the assumptions."""
