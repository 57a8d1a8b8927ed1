"""A region of the variables: it applies the rules, and has each comparison searched and checked."""

from collections.abc import Sequence

import sympy as sp

from boundcalc.expr import Relation
from boundcalc.orders.cell import cell_of
from boundcalc.orders.forms import checker
from boundcalc.orders.forms.certificate import (
    Certificate,
    Fact,
    Proof,
    atoms_in,
    denial_of,
    logarithm_facts,
)
from boundcalc.orders.forms.monomials import Atom, Exp, Form, Log, Signed
from boundcalc.orders.rules import assumptions, dispatch, exponentials
from boundcalc.orders.rules.base import BaseRegion
from boundcalc.orders.setting import Setting, Split, Stuck
from boundcalc.syntax import to_text

_DEEPEST_RECURSION = 60


class AsymptoticRegion(BaseRegion):
    """The region that a setting's assumptions cut out. It remembers every order and certificate.

    It may be empty, and then every claim holds: `paths.search.open_region` rules that out.
    """

    def __init__(self, setting: Setting, depth: int = 0) -> None:
        whole = sorted(setting.integers.difference(setting.variables), key=str)
        fixed = [
            assumptions.tightened(r, whole)
            for r in setting.assume
            if r.free_symbols.isdisjoint(setting.variables)
        ]
        cell = cell_of((*fixed, *(Relation(sp.S.One, "<=", x) for x in whole)))
        super().__init__(setting, cell, depth)
        self._signed: dict[sp.Expr, Signed | Stuck | Split] = {}
        self._open: set[sp.Expr] = set()
        self._awaited: set[sp.Expr] = set()  # asked for again while they were open
        self._certificates: dict[tuple[Form, Form, bool], Certificate | None] = {}
        assumptions.record(self)

    def nested(self, setting: Setting) -> BaseRegion:
        return AsymptoticRegion(setting, self.depth + 1)

    def size(self, expr: sp.Expr) -> Form:
        return dispatch.size(self, expr)

    def forget(self) -> None:
        for cache in (self._signed, self._certificates, self.shown, self.factor_limits):
            cache.clear()

    def signed(self, expr: sp.Expr) -> Signed:
        if expr not in self._signed:
            if expr in self._open or len(self._open) > _DEEPEST_RECURSION:
                self._awaited.add(expr)
                raise Stuck(f"no rule gives the order of {to_text(expr)}")
            self._open.add(expr)
            start = len(self._signed)
            try:
                self._signed[expr] = dispatch.signed(self, expr)
                if expr in self._awaited:  # What failed for want of it may now succeed.
                    for key in list(self._signed)[start:]:
                        if isinstance(self._signed[key], Stuck):
                            del self._signed[key]
            except (Stuck, Split) as stop:
                self._signed[expr] = stop
            finally:
                self._open.discard(expr)
        found = self._signed[expr]
        if isinstance(found, Exception):
            raise found.with_traceback(None)
        return found

    def certify(
        self, left: Form, right: Form, strict: bool = False, given: Sequence[Fact] = ()
    ) -> Certificate | None:
        if given:
            return self._certify(left, right, strict, given)
        key = (left, right, strict)
        if key not in self._certificates:
            self._certificates[key] = self._certify(left, right, strict, ())
        return self._certificates[key]

    def known(self, facts: Sequence[Fact], further: Sequence[Atom] = ()) -> list[Fact]:
        known = [*facts, *self.facts]
        pending, seen = [*atoms_in(known), *further], dict[Atom, None]()
        while pending:
            atom = pending.pop(0)
            if atom not in seen:
                seen[atom] = None
                own = self._definition(atom)
                known += own
                pending += atoms_in(own) + (list(atom.mono) if isinstance(atom, Log) else [])
        return known + logarithm_facts(atom for atom in seen if isinstance(atom, Log))

    def _definition(self, atom: Atom) -> list[Fact]:
        if isinstance(atom, Exp) and atom not in self.definitions:
            self.definitions[atom] = []  # Working them out may ask for them.
            try:
                self.definitions[atom] = exponentials.definition(self, atom)
            except BaseException as stop:
                if not isinstance(stop, Exception):  # An interruption must leave no gap behind.
                    del self.definitions[atom]
                raise
        return self.definitions.get(atom, [])

    def _certify(
        self, left: Form, right: Form, strict: bool, given: Sequence[Fact]
    ) -> Certificate | None:
        proofs, used = [], dict[Fact, None]()
        for term in left:
            denial = [denial_of(term, upper, strict) for upper in right]
            found = self._refute([*denial, *given])
            if found is None:
                return None
            proofs.append(found[0])
            used |= dict.fromkeys(fact for fact in found[1] if fact not in denial)
        certificate = Certificate(left, right, strict, tuple(used), tuple(proofs))
        return certificate if checker.confirm(certificate, self.cell.has_sign) else None

    def _refute(self, facts: list[Fact]) -> tuple[Proof, list[Fact]] | None:
        known = self.known(facts)
        found = self.search.refute(known)
        if found is None and any(isinstance(atom, Exp) for atom in atoms_in(known)):
            known = self.known(*exponentials.sharpened(self, facts))
            found = self.search.refute(known)
        return found and (found[0], [fact for fact in known if fact in found[1]])
