"""The domains of symbols, and the assumptions that let a symbol be negative or 0.

>>> from boundcalc.expr import symbol
>>> x, g, h = (symbol(name, ANY) for name in "xgh")
>>> found = suggested(map(Stated.of_relation, [Relation(ZERO, "<=", x), Relation(g, "<=", -h)]))
>>> {name: domain.word for name, domain in found.items()}
{'g': 'real', 'x': 'nonnegative'}
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, substitute
from boundcalc.expr.nodes.binders import Binding
from boundcalc.expr.relation import (
    ANY,
    DOMAIN_WORDS,
    NONNEGATIVE,
    POSITIVE,
    SIGNS_OF,
    ZERO,
    Signs,
    symbol,
)
from boundcalc.expr.structure import parts
from boundcalc.facts.domain import having_values, open_requirements
from boundcalc.facts.region import Region
from boundcalc.facts.signs import signs
from boundcalc.syntax import Scope, to_ascii
from boundcalc.syntax.read.from_python import adopt, adopt_relation
from boundcalc.syntax.read.reader import Link


@dataclass(frozen=True)
class Domain:
    """The signs that a symbol may have, and `why`: a flag, a file, or the assumption as typed.

    Unless it `is_declared`, it was inferred from an assumption or a sympy symbol.
    """

    signs: Signs
    why: str
    is_declared: bool = False

    @property
    def word(self) -> str:
        return DOMAIN_WORDS[self.signs]

    def ignored(self, name: str, taken: Signs = POSITIVE) -> str:
        """The warning for a symbol that is given less than this domain."""
        what = "negative" if self.signs == ANY else "0"
        return f"{name} was taken as {DOMAIN_WORDS[taken]}, although {self.why} lets it be {what}."


@dataclass(frozen=True)
class Domains:
    """The symbols that are `widened` beyond the positive numbers, and those declared `whole`."""

    widened: Mapping[str, Domain] = field(default_factory=lambda: MappingProxyType({}))
    whole: frozenset[str] = frozenset()

    @property
    def signs(self) -> dict[str, Signs]:
        return {name: domain.signs for name, domain in self.widened.items()}

    def symbol(self, name: str) -> sp.Symbol:
        return symbol(name, self.signs.get(name, POSITIVE))


@dataclass(frozen=True)
class Stated:
    """An assumption, with what was typed that its relation no longer shows.

    It takes |x| of the symbols named in `unsigned`. `parts` are its sides, and what has cancelled
    out of them.
    """

    relation: Relation
    text: str
    unsigned: frozenset[str] = frozenset()
    parts: tuple[sp.Expr, ...] = ()

    @classmethod
    def of_link(cls, link: Link, relation: Relation) -> "Stated":
        left, right = link.left, link.right
        written = (relation.left, relation.right, *left.guards, *right.guards)
        unsigned = frozenset(x.name for x in left.unsigned | right.unsigned)
        return cls(relation, link.text, unsigned, written)

    @classmethod
    def of_relation(cls, relation: Relation) -> "Stated":
        sides = relation.left, relation.right
        return cls(relation, to_ascii(relation), _under_bars(sides), sides)

    @classmethod
    def of_sympy(cls, given: sp.Basic, scope: Scope) -> "Stated":
        relation = adopt_relation(given, scope)
        return cls(relation, str(given), _under_bars([given]), (relation.left, relation.right))

    @property
    def cancelled(self) -> list[Relation]:
        """What gives values to the parts that its slack has lost: 0 ≤ 1 − x for √(1 − x)² ≤ y."""
        kept = parts(self.relation.right - self.relation.left)
        return [
            relation
            for formula in self.parts
            if not any(x.is_Dummy for x in formula.free_symbols)
            for need in open_requirements(formula)
            if need.part not in kept
            for relation in (
                having_values([need.part]) if isinstance(need.part, Binding) else need.equivalent
            )
        ]

    def at(self, values: Mapping[str, sp.Expr]) -> "Stated":
        """With the values put in that are numbers: at c = 1, x > −c is x > −1."""
        numbers = {name: value for name, value in values.items() if value.is_number}
        return replace(self, relation=substitute(self.relation, numbers))


def _under_bars(formulas: Iterable[sp.Basic]) -> frozenset[str]:
    inside = (node.args[0] for formula in formulas for node in formula.atoms(sp.Abs))
    return frozenset(y.name for x in inside if x.is_Symbol for y in adopt(x).free_symbols)


def suggested(
    stated: Iterable[Stated],
    narrowing: Iterable[Relation] = (),
    known: Mapping[str, Signs] = MappingProxyType({}),
    hinted: Mapping[str, Domain] = MappingProxyType({}),
) -> dict[str, Domain]:
    """The domains that assumptions give to symbols that would be positive, by name.

    The relations must have been built from real symbols, so that nothing was simplified by a sign.
    `narrowing` are further ones that widen no domain. `known` are the signs of the symbols that
    were declared, and `hinted` are domains from elsewhere that a lower limit may narrow.
    """
    found, firm = dict(hinted), list(narrowing)

    def widen(name: str, signs: Signs, why: str) -> None:
        if name not in found or found[name].signs < signs:
            found[name] = Domain(signs, why)

    for each in stated:
        firm.append(each.relation)
        for name in (*sorted(each.unsigned), *_never_positive(each.relation, known)):
            widen(name, ANY, each.text)
        if limit := _lower_limit(each.relation):
            widen(*limit, each.text)
    for name, most in filter(None, map(_lower_limit, firm)):
        if name in found:
            found[name] = replace(found[name], signs=found[name].signs & most)
    return {name: found[name] for name in sorted(found) if found[name].signs != POSITIVE}


def _lower_limit(relation: Relation) -> tuple[str, Signs] | None:
    """The domain that a relation allows which is linear in its one symbol, and limits it below."""
    if len(relation.free_symbols) != 1:
        return None
    (x,) = relation.free_symbols
    line = build.linear(relation.right - relation.left, x)
    if line is None:
        return None
    rises, offset = map(build.sign, line)
    if offset is None or not rises or (rises == -1 and relation.op != "=="):
        return None
    if offset * rises == 1:
        return x.name, ANY
    return x.name, NONNEGATIVE if offset == 0 and relation.op != "<" else POSITIVE


def _never_positive(relation: Relation, known: Mapping[str, Signs]) -> list[str]:
    """The symbol alone on the lesser side, if no positive value of it meets the relation."""
    sides = [(relation.left, relation.right), (relation.right, relation.left)]
    usual = {x.name: symbol(x.name, known.get(x.name, POSITIVE)) for x in relation.free_symbols}
    for lesser, greater in sides[: 2 if relation.op == "==" else 1]:
        if lesser.is_Symbol and lesser.name not in known:
            try:
                slack = substitute(greater, usual) - usual[lesser.name]
            except BoundcalcError:
                continue
            if signs(slack, Region()).isdisjoint(SIGNS_OF[relation.op]):
                return [lesser.name]
    return []


def overlooked(stated: Sequence[Stated], positive: set[sp.Symbol]) -> list[str]:
    """Warnings of assumptions that change no domain, but hint at values that are not positive."""
    return [
        f"{to_ascii(each.relation)} adds nothing, since symbols are taken as positive. "
        "Name those that are not with --real."
        for each in stated
        if build.sign(slack := each.relation.right - each.relation.left) == 1
        and not having_values(each.parts)
        and slack.free_symbols
        and slack.free_symbols <= positive
        and not _lower_limit(each.relation)
    ]


def keeping_to(signs: Signs, value: sp.Expr) -> Relation:
    """That the value lies in a domain other than the whole line."""
    return Relation(ZERO, "<" if signs == POSITIVE else "<=", value)
