"""What a rule may ask of its region, and what it may record there.

The rules are mutually recursive: the order of a sum needs that of its terms, and a side condition
needs more orders. They call back through `BaseRegion`, which imports none of them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.expr.relation import ANY, SIGNS_OF, Signs
from boundcalc.facts.domain import requirements
from boundcalc.orders.cell import Cell
from boundcalc.orders.forms.certificate import Certificate, Fact, denial_of
from boundcalc.orders.forms.monomials import (
    ONE,
    UNIT,
    Atom,
    Exp,
    Form,
    Mono,
    Signed,
    Term,
    inverse,
    length,
    only,
    raised,
    sieved,
    single,
)
from boundcalc.orders.lp.search import CertificateSearch
from boundcalc.orders.setting import Setting, Split, Stuck
from boundcalc.syntax import to_text


class RuleUse(NamedTuple):
    """One use of a rule: the formula has the order of `form`, because of `condition`."""

    form: Form
    rule: str
    condition: tuple[object, ...]  # words and formulas
    dropped: Form = ()  # terms that `form` dominates


class MonomialBound(NamedTuple):
    """mono ≤ value, or <. The atoms are factors of formulas, and stand for themselves exactly."""

    mono: Mono
    value: sp.Expr
    strict: bool = False
    term: sp.Expr | None = None  # the term of a denominator that this limit is about


class BaseRegion(ABC):
    """Every statement here holds on the whole region, once the large variable is large enough."""

    def __init__(self, setting: Setting, cell: Cell, depth: int) -> None:
        if setting.signed:
            raise Stuck(f"this step takes only positive symbols, which {setting.signed[0]} is not")
        self.setting = setting
        self.depth = depth  # of regions opened to settle a side condition in another
        self.varying = set(setting.variables)
        self.relations = [r for r in setting.assume if r.free_symbols & self.varying]
        self.cell = cell
        self.search = CertificateSearch(self.cell)
        self.facts: list[Fact] = []  # the assumptions, up to constant factors
        self.limits: list[MonomialBound] = []  # the assumptions, with their constant factors
        self.slacks: list[tuple[list[sp.Expr], bool]] = []  # sums that are ≥ 0, or > 0
        self.definitions: dict[Atom, list[Fact]] = {}
        self.stand_ins: dict[sp.Expr, Form] = {}  # the orders of the unknowns in `remainders`
        self.lookalikes: dict[Atom, Form] = {}  # forms worth trying in the place of an atom
        self.may_vanish: set[Atom] = set()
        self.shown: dict[Atom, sp.Expr] = {}
        self.steps: dict[sp.Expr, RuleUse] = {}
        self.remainders: dict[object, sp.Expr] = {}
        self.factor_limits: dict[tuple[Atom, sp.Expr], list[MonomialBound]] = {}
        self._constant: dict[sp.Expr, bool] = {}

    @abstractmethod
    def signed(self, expr: sp.Expr) -> Signed:
        """The sign and the order of `expr`. Raises Stuck if it may change sign."""

    @abstractmethod
    def size(self, expr: sp.Expr) -> Form:
        """A form that |expr| is O of. Unlike `signed` it lets the sign vary."""

    @abstractmethod
    def certify(
        self, left: Form, right: Form, strict: bool = False, given: Sequence[Fact] = ()
    ) -> Certificate | None:
        """A confirmed proof that left = O(right), or o(right), where the `given` facts hold."""

    @abstractmethod
    def known(self, facts: Sequence[Fact], further: Sequence[Atom] = ()) -> list[Fact]:
        """`facts`, the assumptions, and what is known about every atom in them."""

    @abstractmethod
    def forget(self) -> None:
        """Drop what was worked out before the latest assumption was known."""

    @abstractmethod
    def nested(self, setting: Setting) -> "BaseRegion":
        """Another region, in which a side condition of this one is settled."""

    def is_constant(self, expr: sp.Expr) -> bool:
        if expr not in self._constant:
            parts = expr.args
            self._constant[expr] = (
                all(map(self.is_constant, parts)) if parts else expr not in self.varying
            )
        return self._constant[expr]

    def sign(self, expr: sp.Expr) -> int | None:
        """1 if `expr` is never negative, −1 if never positive, 0 if zero, or else None."""
        try:
            return self.signed(expr).sign
        except (Stuck, Split):
            return None

    def form(self, expr: sp.Expr) -> Form:
        """The order of a formula that is not negative."""
        found = self.signed(expr)
        if found.sign < 0:
            raise Stuck(f"{to_text(expr)} is negative")
        return found.form

    def vanishes(self, form: Form) -> bool:
        """Whether a formula of this order can be zero, where it is defined."""

        def zero(mono: Mono) -> bool:
            return any(
                atom in self.may_vanish and (isinstance(atom, Exp) or self.cell.signs(e) != {-1})
                for atom, e in mono.powers.items()
            )

        return all(any(map(zero, term)) for term in form)

    def is_positive(self, expr: sp.Expr) -> bool:
        return self.sign(expr) == 1 and not self.vanishes(self.form(expr))

    def holds(self, relation: Relation) -> bool:
        """Whether the relation is known to hold as written. Raises Split if constants decide."""
        difference = relation.right - relation.left
        try:
            if self.is_constant(difference):
                return self.cell.has_sign(difference, SIGNS_OF[relation.op])
            slack = self.signed(difference)
        except Stuck:
            return False
        if relation.op == "==":
            return slack.sign == 0
        return slack.sign >= 0 and (relation.op == "<=" or not self.vanishes(slack.form))

    def surely_holds(self, relation: Relation) -> bool:
        """As `holds`, but False where the answer depends on the constants."""
        try:
            return self.holds(relation)
        except Split:
            return False

    def is_differentiable(self, expr: sp.Expr, x: sp.Symbol) -> bool:
        """Whether `expr` has a value on the whole region, and its derivative in `x` holds there."""
        return all(need.is_met(self.signs) for need in requirements(expr, moving=x))

    def signs(self, expr: sp.Expr) -> Signs:
        """The signs of `expr` for the walkers of `facts`, who must not remember them."""
        sign = self.sign(expr)
        if not sign:
            return ANY if sign is None else frozenset({0})
        return frozenset({sign} if self.is_positive(sign * expr) else {sign, 0})

    def note(
        self, expr: sp.Expr, form: Form, rule: str, *condition: object, before: Form = ()
    ) -> None:
        """Record a use of a rule for the certificate. `before` is the form before pruning."""
        kept = set(form)
        dropped = tuple(term for term in before if term not in kept)
        if condition or dropped:
            self.steps[expr] = RuleUse(form, rule, condition, dropped)

    def opaque(self, expr: sp.Expr, facts: list[Fact], may_vanish: bool) -> Form:
        """Make an atom of `expr`, a formula that is not negative, with these facts about it."""
        if not may_vanish:
            self.may_vanish.discard(expr)
        elif expr not in self.definitions:
            self.may_vanish.add(expr)
        self.definitions[expr] = list(dict.fromkeys([*self.definitions.get(expr, ()), *facts]))
        return single(Mono.of(expr))

    def below(self, left: Form, right: Form, strict: bool = False) -> bool:
        """Whether left = O(right), or o(right). Raises Split if that depends on the constants."""
        return self.certify(left, right, strict) is not None

    def surely_below(self, left: Form, right: Form, strict: bool = False) -> bool:
        """As `below`, but False where the answer depends on the constants."""
        try:
            return self.below(left, right, strict)
        except Split:
            return False

    def same(self, left: Form, right: Form) -> bool:
        return left == right or (self.surely_below(left, right) and self.surely_below(right, left))

    def pruned(self, form: Form, split: bool = False) -> Form:
        """`form` without its dominated terms. Of two of the same order, the shorter stays.

        With `split`, raises Split where dominance depends on the constants; without, both stay.
        """
        below = self.below if split else self.surely_below
        terms = [self._pruned_minimum(term, split) for term in form]
        return tuple(_undominated(list(self.thinned(tuple(terms))), below))

    def thinned(self, form: Form) -> Form:
        """A form of the same order. A long one loses most of its dominated terms."""
        return tuple(sieved(list(form), lambda part: _undominated(part, self.surely_below)))

    def power_of(self, form: Form, exponent: sp.Expr) -> Form:
        """The order of a power whose exponent is a formula in the constants."""
        self.cell.signs(exponent)  # Stops if the exponent is undefined.
        if only(form) is not None and not self.vanishes(form):
            return raised(form, exponent)
        sign = self.cell.sign(exponent)
        if not form and sign <= 0:
            raise Stuck("the formula divides by zero")
        if sign == 0:
            return ONE
        return raised(form, exponent) if sign > 0 else self.pruned(raised(inverse(form), -exponent))

    def plainly_bounded(self, mono: Mono) -> bool:
        """Whether `mono` seems to be O(1). Nothing is certified, so it only guides a search."""
        return self.search.satisfy(self.known([denial_of((mono,), (UNIT,), False)])) is None

    def _pruned_minimum(self, term: Term, split: bool) -> Term:
        below = self.below if split else self.surely_below
        for mono in sorted(term, key=length, reverse=True) if len(term) > 1 else ():
            others = tuple(other for other in term if other is not mono)
            if others and below((others,), single(mono)):
                term = others
        return term


def _undominated(terms: list[Term], below: Callable[[Form, Form], bool]) -> list[Term]:
    """The terms, less each that the others dominate. Of two of one order, the shorter stays."""
    for term in sorted(terms, key=lambda t: -sum(map(length, t))) if len(terms) > 1 else ():
        others = [other for other in terms if other is not term]
        if others and below((term,), tuple(others)):
            terms = others
    return terms
