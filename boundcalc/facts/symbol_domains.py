"""Where the user lets a symbol be negative or 0, although the engines take it to be positive."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sympy as sp

from boundcalc.expr import Relation, build, substitute
from boundcalc.expr.structure import parts
from boundcalc.facts.domain import having_values, open_requirements, requirements
from boundcalc.syntax import to_ascii
from boundcalc.syntax.read.from_python import adopt, adopt_relation
from boundcalc.syntax.read.reader import Link


@dataclass(frozen=True)
class Stated:
    """An assumption, with what was typed that its relation no longer shows.

    It takes |x| of the symbols in `unsigned`. It `is_plain` if it says the same of negative values.
    `parts` are its sides, and what has cancelled out of them.
    """

    relation: Relation
    text: str
    unsigned: frozenset[sp.Symbol] = frozenset()
    is_plain: bool = True
    parts: tuple[sp.Expr, ...] = ()

    @classmethod
    def of_link(cls, link: Link, relation: Relation) -> "Stated":
        left, right = link.left, link.right
        is_plain = not (left.rests_on_signs or right.rests_on_signs)
        written = (relation.left, relation.right, *left.guards, *right.guards)
        return cls(relation, link.text, left.unsigned | right.unsigned, is_plain, written)

    @classmethod
    def of_sympy(cls, given: sp.Basic) -> "Stated":
        relation = adopt_relation(given)
        inside = (node.args[0] for node in given.atoms(sp.Abs))
        unsigned = frozenset(adopt(x) for x in inside if x.is_Symbol)
        is_plain = not given.has(sp.Abs) and all(p.exp.is_Integer for p in given.atoms(sp.Pow))
        return cls(relation, str(given), unsigned, is_plain, (relation.left, relation.right))

    @property
    def cancelled(self) -> list[Relation]:
        """What gives values to the parts that its slack has lost: 0 ≤ 1 − x for √(1 − x)² ≤ y."""
        kept = parts(self.relation.right - self.relation.left)
        return [
            relation
            for formula in self.parts
            if not formula.has(sp.Dummy)
            for need in open_requirements(formula)
            if need.part not in kept
            for relation in need.equivalent
        ]

    def at(self, values: Mapping[str, sp.Expr]) -> "Stated":
        """With the values put in that are numbers: at c = 1, x > −c is x > −1."""
        numbers = {name: value for name, value in values.items() if value.is_number}
        return replace(self, relation=substitute(self.relation, numbers))


@dataclass(frozen=True)
class Domains:
    """The symbols that may be `negative`, and the others that may be `zero`, each with why.

    `implied` are the assumptions that hold of themselves for positive values. `needed` are the
    powers and logarithms of the question, with none cancelled: at 0 they may have no value.
    """

    negative: Mapping[sp.Symbol, str] = field(default_factory=dict)
    zero: Mapping[sp.Symbol, str] = field(default_factory=dict)
    implied: tuple[Relation, ...] = ()
    needed: tuple[sp.Expr, ...] = ()

    @property
    def warnings(self) -> list[str]:
        return [
            f"{x} was taken as positive, although {why} lets it be {what}."
            for what, found in (("negative", self.negative), ("0", self.zero))
            for x, why in found.items()
        ]


def domains_of(
    stated: Sequence[Stated],
    symbols: Collection[sp.Symbol],
    given: Iterable[sp.Symbol] = (),
    inherited: Iterable[Relation] = (),
) -> Domains:
    """The domains of `symbols`. `given` are the user's own sympy symbols.

    `inherited` are the assumptions of results, which can only narrow a domain.
    """
    negative: dict[sp.Symbol, str] = {}
    zero: dict[sp.Symbol, str] = {}
    for x in given:
        if x.is_nonpositive:
            negative[adopt(x)] = "its sympy declaration"
        elif x.is_nonnegative and not x.is_positive:
            zero[adopt(x)] = "its sympy declaration"
    firm = [limit for relation in inherited if (limit := _lower_limit(relation))]
    for each in stated:
        negative |= dict.fromkeys(each.unsigned, each.text)
        if limit := _lower_limit(each.relation):
            if limit.sign == -1:
                negative.setdefault(limit.symbol, each.text)
            elif limit.allows_zero:
                zero.setdefault(limit.symbol, each.text)
            firm += [limit] * each.is_plain
    for limit in firm:
        if limit.sign != -1:
            negative.pop(limit.symbol, None)
            if not limit.allows_zero:
                zero.pop(limit.symbol, None)
    return Domains(
        {x: negative[x] for x in sorted(negative, key=str) if x in symbols},
        {x: zero[x] for x in sorted(zero, key=str) if x in symbols and x not in negative},
    )


def partial_parts(
    formulas: Iterable[sp.Expr], values: Mapping[str, sp.Expr]
) -> tuple[sp.Expr, ...]:
    """The parts that may have no value, each with the values put in by itself."""
    found = {need.part for formula in formulas for need in requirements(formula)}
    return tuple(substitute(part, values) for part in sorted(found, key=sp.default_sort_key))


def overlooked(
    stated: Sequence[Stated], given: Iterable[sp.Symbol], symbols: Collection[sp.Symbol]
) -> list[str]:
    """Warnings of what changes no domain, but hints at values that are not positive."""
    idle = [
        to_ascii(each.relation)
        for each in stated
        if build.sign(slack := each.relation.right - each.relation.left) == 1
        and not having_values(each.parts)
        and slack.free_symbols
        and slack.free_symbols.issubset(symbols)
        and not _lower_limit(each.relation)
    ]
    loose = [x for x in given if x.is_real and x.is_nonnegative is x.is_nonpositive is None]
    return [
        *(f"{text} adds nothing, since symbols are taken as positive." for text in idle),
        *(
            f"{x} was taken as positive, although its sympy declaration lets it be negative."
            for x in loose
            if adopt(x) in symbols
        ),
    ]


@dataclass(frozen=True)
class _LowerLimit:
    symbol: sp.Symbol
    sign: int  # of the limit
    allows_zero: bool


def _lower_limit(relation: Relation) -> _LowerLimit | None:
    """What a relation says that is linear in its one symbol, and keeps that above a number."""
    if len(relation.free_symbols) != 1:
        return None
    (x,) = relation.free_symbols
    line = build.linear(relation.right - relation.left, x)
    if line is None:
        return None
    rises, offset = map(build.sign, line)
    if offset is None or rises is None or (rises == -1 and relation.op != "=="):
        return None
    return _LowerLimit(x, -offset * rises, offset == 0 and relation.op != "<")
