"""Which symbols are tracked in a rate, and which are constants."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import sympy as sp

from boundcalc.expr.relation import DOMAIN_WORDS, Signs

VARIABLE, CONFIDENCE, CONSTANT = ROLES = ("variable", "confidence", "constant")
DOMAINS = {word: signs for signs, word in DOMAIN_WORDS.items()}
SIZES = ("n", "T")  # The large variable is the first of these that there is.


@dataclass(frozen=True)
class Declaration:
    """What a theorem file says of a symbol."""

    role: str
    integer: bool = False
    about: str = ""
    domain: str = "positive"
    local: bool = False

    @property
    def signs(self) -> Signs:
        return DOMAINS[self.domain]


def merged(declarations: Iterable[Mapping[str, Declaration]]) -> dict[str, Declaration]:
    """One declaration for each symbol. Where results disagree, variable wins over constant."""
    found: dict[str, Declaration] = {}
    for name, declared in (item for table in declarations for item in table.items()):
        if name not in found or ROLES.index(declared.role) < ROLES.index(found[name].role):
            found[name] = declared
    return found


def outside_exponents(expr: sp.Expr) -> set[str]:
    """The symbols that stand somewhere other than in a power's exponent."""
    if expr.is_Symbol:
        return {expr.name}
    return set().union(*map(outside_exponents, expr.args[:1] if expr.is_Pow else expr.args))


def completed(
    names: Iterable[str],
    exprs: Iterable[sp.Expr],
    declared: Mapping[str, Declaration],
    file_symbols: Mapping[str, Declaration],
) -> dict[str, Declaration]:
    """A declaration for each name: a result's own, else its file's, else that of a bare formula.

    A symbol that is no result's own and is found only in exponents of `exprs` is a constant.
    """
    exprs = list(exprs)
    present = {s.name for expr in exprs for s in expr.free_symbols}
    exponents = present.difference(SIZES, *map(outside_exponents, exprs))

    def undeclared(name: str) -> Declaration:
        found = file_symbols.get(name) or Declaration(VARIABLE, integer=name in SIZES)
        return Declaration(CONSTANT, found.integer) if name in exponents else found

    return {name: declared.get(name) or undeclared(name) for name in names}


def tracked(declarations: Mapping[str, Declaration]) -> list[str]:
    """The variables, with the large one first and the confidence last."""
    names = [name for name, declared in declarations.items() if declared.role != CONSTANT]
    return sorted(
        names,
        key=lambda name: (name != "n", name != "T", declarations[name].role == CONFIDENCE, name),
    )
