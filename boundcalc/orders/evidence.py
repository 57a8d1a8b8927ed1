"""Certificates and refuting paths, written out in formulas for a reader or for JSON."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any, NamedTuple, TypeVar, cast

import sympy as sp

from boundcalc.expr import fresh_symbol, symbol
from boundcalc.expr.substitution import replaced
from boundcalc.facts.orthants import Orthant
from boundcalc.orders.forms.certificate import (
    EPSILON,
    Branch,
    Certificate,
    Combination,
    Fact,
    Inequality,
    Proof,
)
from boundcalc.orders.forms.monomials import Mono, Term
from boundcalc.orders.lp.search import SMALL
from boundcalc.orders.paths.search import Path
from boundcalc.orders.rules.display import express, express_mono, neat
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.rules.shorten import shortest
from boundcalc.syntax import to_python, to_text

_T = TypeVar("_T")
# The `rule` of a step for a sum, a product or an integral, which gives its order or only a bound.
SUMMATION, UPPER_BOUND = "summation", "upper bound"


class Rewriting(NamedTuple):
    """`formula` has the order of `order`, by `rule`, because of `condition`."""

    formula: sp.Expr
    order: sp.Expr
    rule: str
    condition: tuple[object, ...]
    dropped: "DominanceProof | None"  # the proof that the terms left out are dominated

    def to_dict(self) -> dict[str, Any]:
        words = (part if isinstance(part, str) else to_python(part) for part in self.condition)
        return {
            "formula": to_python(self.formula),
            "order": to_python(self.order),
            "rule": self.rule,
            "condition": "".join(words),
            **({"dropped": self.dropped.to_dict()} if self.dropped else {}),
        }


class Dominance(NamedTuple):
    """`term` is O of the right side. With `mean`, it is O of this weighted mean of its terms."""

    term: sp.Expr
    mean: tuple[tuple[sp.Expr, sp.Expr], ...]
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class DominanceProof:
    """A confirmed proof that left = O(right). It is written out only when someone asks."""

    left: sp.Expr
    right: sp.Expr
    certificate: Certificate = field(repr=False)
    region: AsymptoticRegion = field(repr=False, compare=False)
    sums: tuple[Rewriting, ...] = ()  # how the sides became elementary

    def rewritings(self) -> list[Rewriting]:
        region, found = self.region, list(self.sums)
        sides = (self.left, self.right)
        for part in dict.fromkeys(part for side in sides for part in sp.postorder_traversal(side)):
            step = region.steps.get(part)
            if step is not None and (order := express(region, step.form)) != part:
                certificate = step.dropped and region.certify(step.dropped, step.form)
                dropped = (
                    DominanceProof(sp.S.Zero, sp.S.Zero, certificate, region)
                    if certificate
                    else None
                )
                found.append(Rewriting(part, order, step.rule, step.condition, dropped))
        return found

    def dominances(self) -> list[Dominance]:
        return [
            self._dominance(term, proof)
            for term, proof in zip(self.certificate.left, self.certificate.proofs, strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        certificate = self.certificate
        return {
            "left": to_python(express(self.region, certificate.left)),
            "right": to_python(express(self.region, certificate.right)),
            "rules": [step.to_dict() for step in self.rewritings()],
            "facts": list(map(self._fact, certificate.facts)),
            "proofs": [
                {"term": to_python(express(self.region, (term,))), **self._proof(proof)}
                for term, proof in zip(certificate.left, certificate.proofs, strict=True)
            ],
        }

    def _dominance(self, term: Term, proof: Proof) -> Dominance:
        leaves = list(_leaves(proof))
        used = {inequality for leaf in leaves for inequality, _ in leaf.weights}
        facts = [f for f in self.certificate.facts if any(used.intersection(o) for o in f.options)]
        reasons = tuple(dict.fromkeys(fact.reason for fact in facts))
        means = {self._mean(term, leaf) for leaf in leaves} - {()}
        mean = means.pop() if len(means) == 1 else ()
        return Dominance(express(self.region, (term,)), mean, reasons)

    def _mean(self, term: Term, leaf: Combination) -> tuple[tuple[sp.Expr, sp.Expr], ...]:
        weights = dict(leaf.weights)
        if len(term) > 1 or any(len(upper) > 1 for upper in self.certificate.right):
            return ()
        shares: dict[Mono, sp.Expr] = {}
        for (upper,) in self.certificate.right:
            if (weight := weights.get(Inequality(term[0] / upper, strict=True))) is not None:
                shares[upper] = weight
        total = sp.Add(*shares.values())
        exact = {m: sp.cancel(w / total).subs(EPSILON, 0) for m, w in shares.items()}
        scaled = ((express_mono(self.region, m), weight) for m, weight in exact.items())
        return tuple((upper, neat(self.region, weight)) for upper, weight in scaled)

    def _inequality(self, inequality: Inequality) -> str:
        small = express_mono(self.region, inequality.small) ** symbol("epsilon0")
        product = to_python(express_mono(self.region, inequality.mono) * small)
        return f"{product} -> oo" if inequality.strict else f"1 <~ {product}"

    def _fact(self, fact: Fact) -> dict[str, Any]:
        options = [list(map(self._inequality, option)) for option in fact.options]
        return {"one_of": options, "because": fact.reason}

    def _proof(self, proof: Proof) -> dict[str, Any]:
        if isinstance(proof, Branch):
            return {"split": self._fact(proof.fact), "cases": list(map(self._proof, proof.cases))}
        small = {EPSILON: symbol("epsilon0")}
        powers = [
            {"of": self._inequality(inequality), "power": to_python(weight.xreplace(small))}
            for inequality, weight in proof.weights
        ]
        if not any(inequality.small for inequality, _ in proof.weights):
            return {"product": powers}
        return {"product": powers, "epsilon0": str(SMALL) if proof.epsilon.is_Rational else "small"}


@dataclass(frozen=True)
class RefutingPath:
    """A path inside the region on which left/right has the order `ratio`, which is unbounded."""

    parameter: sp.Symbol
    values: Mapping[str, sp.Expr]
    ratio: sp.Expr | None  # None: the right side is not positive there, while the left is.
    sums: tuple[Rewriting, ...] = ()  # how the sides became elementary

    @property
    def others(self) -> dict[str, sp.Expr]:
        return {name: value for name, value in self.values.items() if name != self.parameter.name}

    def on(self, orthant: Orthant, variables: Iterable[sp.Symbol]) -> "RefutingPath":
        """The path of the `variables` themselves, where this is that of their magnitudes."""
        zeros = [x for x in variables if not orthant.sign(x)]
        t = fresh_symbol(self.parameter.name, orthant.having(0))
        held = Orthant(tuple(pair for pair in orthant.signs if pair[0].name != t.name))
        signs = {x.name: sign for x, sign in orthant.signs}

        def back(value: sp.Expr) -> sp.Expr:
            return held.back(replaced(value, {self.parameter: t}))

        values = {name: signs.get(name, 1) * back(value) for name, value in self.values.items()}
        values |= {x.name: sp.S.Zero for x in zeros}
        ratio = self.ratio if self.ratio in (None, sp.oo) else back(self.ratio)
        return RefutingPath(t, values, ratio)

    def describe(self) -> str:
        values = ", ".join(f"{to_text(symbol(x))} = {to_text(v)}" for x, v in self.others.items())
        return f"{to_text(self.parameter)} → ∞" + (f" with {values}" if values else "")

    def to_dict(self) -> dict[str, Any]:
        return {
            "parameter": self.parameter.name,
            "path": {name: to_python(value) for name, value in self.values.items()},
            "ratio": None if self.ratio is None else to_python(self.ratio),
            **({"rules": [step.to_dict() for step in self.sums]} if self.sums else {}),
        }


def with_sums(answer: _T, steps: tuple[Rewriting, ...]) -> _T:
    """The answer, with these steps before each proof and path in it."""
    found: Any = answer
    if isinstance(found, DominanceProof | RefutingPath):
        found = replace(found, sums=steps)
    elif is_dataclass(found) and not isinstance(found, type):
        found = replace(found, **{k: with_sums(x, steps) for k, x in vars(found).items()})
    return cast(_T, found)


def witness_of(path: Path) -> RefutingPath:
    ratio = path.ratio and shortest(path.line, path.ratio, split=False)
    return RefutingPath(path.parameter, path.values, ratio)


def _leaves(proof: Proof) -> Iterator[Combination]:
    if isinstance(proof, Combination):
        yield proof
    else:
        for case in proof.cases:
            yield from _leaves(case)
