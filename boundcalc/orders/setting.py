"""What O() is taken to mean in one question, and the ways in which a search stops early."""

from dataclasses import dataclass, replace

import sympy as sp

from boundcalc.errors import Undecided
from boundcalc.expr import Relation
from boundcalc.facts.orthants import Orthant, signed


@dataclass(frozen=True)
class Setting:
    """The tracked variables, the one that is large, and the assumptions that cut out the region."""

    variables: tuple[sp.Symbol, ...]
    large: sp.Symbol | None = None
    assume: tuple[Relation, ...] = ()
    integers: frozenset[sp.Symbol] = frozenset()
    constants: frozenset[sp.Symbol] = frozenset()
    whole: tuple[sp.Expr, ...] = ()  # what equations have put in the place of integers

    @property
    def signed(self) -> list[sp.Symbol]:
        """The symbols that may be negative or 0. Only `cases` takes a setting that has any."""
        assumed = (x for relation in self.assume for x in relation.free_symbols)
        return signed([*self.variables, *self.constants, *assumed])

    def on(self, orthant: Orthant) -> "Setting | None":
        """Its part in an orthant, in positive symbols. None if that is plainly empty."""
        if (assume := orthant.assuming(self.assume)) is None:
            return None
        is_large = self.large is not None and orthant.sign(self.large) == 1
        return Setting(
            orthant.symbols(self.variables),
            orthant.put(self.large) if is_large else None,
            assume,
            frozenset(orthant.symbols(self.integers)),
            frozenset(orthant.symbols(self.constants)),
            tuple(map(orthant.put, self.whole)),
        )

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


class Divergent(Stuck):
    """A formula is ∞, or −∞, all over the region."""

    def __init__(self, reason: str, is_positive: bool) -> None:
        super().__init__(reason)
        self.is_positive = is_positive


class Split(Exception):
    """The answer depends on the sign of `boundary`, a formula in the constants."""

    def __init__(self, boundary: sp.Expr) -> None:
        super().__init__(boundary)
        self.boundary = boundary


class Empty(Exception):
    """No point meets the assumptions."""
