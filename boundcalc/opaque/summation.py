"""The order in which the laws of sums are tried, around that of the other laws.

First come the facts that cost nothing: the assumptions summed, telescopes, splits. Then the claim
is shown term by term, or from the assumptions with weights, or by Cauchy–Schwarz. Last come
tangents, which give Jensen's inequality, and induction on an upper limit.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from boundcalc.certifier.draft import not_negative
from boundcalc.checker.calculus import derivative
from boundcalc.checker.context import Unmet
from boundcalc.checker.opaque.spelling import (
    INDEXED,
    SUM,
    having,
    head_of,
    interval,
    limits,
    opened,
    put,
    sealed,
    universal,
    within,
)
from boundcalc.checker.polynomials import as_term, merged
from boundcalc.checker.terms import (
    Assertion,
    Term,
    minus,
    number,
    plus,
    read_fact,
    substituted,
    symbols,
    times,
)
from boundcalc.opaque.search import LawSearch
from boundcalc.opaque.sums import Range, Series, SumLaws, instances, lone, places, sides
from boundcalc.opaque.writer import ProofWriter

_MOST_LEMMAS = 8  # In one round of weights.


def _put(fact: Assertion, values: dict[str, Term]) -> Assertion:
    return Assertion(put(fact.left, values), fact.op, put(fact.right, values))


class SumSearch(LawSearch):
    def __init__(self, writer: ProofWriter) -> None:
        super().__init__(writer)
        self._laws: dict[tuple[int, int], SumLaws] = {}
        self._inner: dict[ProofWriter, SumSearch] = {}

    @property
    def laws(self) -> SumLaws:
        """Its scopes are made anew once there is a new point, or a new definition."""
        expansion = self.writer.expansion
        key = len(expansion.statement.domains), len(expansion.definitions)
        if key not in self._laws:
            self._laws[key] = SumLaws(self.writer)
        return self._laws[key]

    def forget_failures(self) -> None:
        super().forget_failures()
        for search in self._inner.values():
            search.forget_failures()

    def _given(self, claim: Assertion) -> list[Assertion]:
        plain = [fact for fact in self.writer.ledger.statement.assume if not universal(fact)]
        found = instances(self.writer, [claim, *plain])
        return [*(fact for fact in super()._given(claim) if not universal(fact)), *found]

    def _attempt(
        self, claim: Assertion, given: Sequence[Assertion], with_lemmas: bool, depth: int
    ) -> bool:
        found = within(claim.left, claim.right)
        is_inside = bool(self.writer.scope[0])
        if not having(INDEXED, found if is_inside else within(*sides([claim, *given]))):
            return super()._attempt(claim, given, with_lemmas, depth)
        if with_lemmas:
            return (
                self._by_termwise(claim, given, False, depth - 1)
                or self._by_induction(claim, given, depth - 1)
                or super()._attempt(claim, given, True, depth)
            )
        facts = [*given, *self.laws.signs(having(INDEXED, symbols(*sides([claim, *given]))))]
        if is_inside and self._by_instances(claim, facts):
            return True
        facts = self._at_sight(claim, facts)
        if self._by_instances(claim, facts):
            return True
        newest = self.writer.expansion.indices[-1:]
        if is_inside and not any(newest[0] in within(x) for x in having(INDEXED, found)):
            return self._by_least_bound(claim, given, False, depth - 1)
        return (
            self._by_least_bound(claim, given, False, depth - 1)
            or self._by_termwise(claim, facts, True, depth - 1)
            or self._by_bounds(claim, facts, depth - 1)
            or self._by_tangent(claim, given, False, depth - 1)
        )

    def _summed(
        self, lemma: Assertion, over: Range, depth: int, hard: bool = False
    ) -> list[Assertion]:
        """Its sum, if it is shown at each index."""
        inner, lemma = self.laws.scope(over), read_fact(str(lemma))
        search = self._inner.setdefault(inner, SumSearch(inner))
        return self.writer.from_inside(inner, lemma) if search._shown(lemma, hard, depth) else []

    def _assumed(self, over: Range) -> list[Assertion]:
        """The assumptions at the point."""
        inner, point = self.laws.scope(over), self.laws.point
        rules, found = inner.expansion.universals, []
        for rule in rules:
            found += inner.law("instance", of=rule, at=[point])
        return found

    def _ranges(self, each: Sequence[Series]) -> list[Range]:
        rules = self.writer.expansion.universals
        own = (self.laws.range_of(x) for x in rules if not opened(x)[6:])
        return [*dict.fromkeys([*(series.range for series in each), *own])]

    def _at_sight(self, claim: Assertion, given: Sequence[Assertion]) -> list[Assertion]:
        laws, facts = self.laws, list(given)
        each = laws.summands([claim, *facts])
        facts += laws.triangles([claim, *facts], each)
        for over in self._ranges(each):
            for fact in (
                x for x in self._assumed(over) if head_of(x.left) != "norm" or x[1:] != ("==", 0)
            ):
                facts += self.writer.from_inside(laws.scope(over), fact)
            facts += laws.potentials([claim, *given], over)
        return self._rearranged(claim, facts)

    def _rearranged(self, claim: Assertion, given: Sequence[Assertion]) -> list[Assertion]:
        """With the identities that relate the sums in them."""
        laws, facts = self.laws, list(given)
        at = places(self.writer.expansion, [claim])
        at = [x for x in at if not self.writer.ledger.statement.is_random(x)][:3]
        facts += laws.telescopes(laws.monomials(laws.typed([claim, *facts])))
        facts += laws.telescopes(laws.summands([claim]))
        facts += laws.moves(laws.summands([claim, *given]))
        each = laws.summands([claim, *facts])
        own = laws.summands([claim])
        facts += laws.single_terms(dict.fromkeys([*laws.typed([claim]), *own]), at)
        has_telescopes = any(laws.offsets(x)[:1] not in ([], [0]) for x in own)
        facts += (splits := laws.splits(each, [] if has_telescopes else at))
        facts += laws.signs(having([SUM], symbols(*sides(splits))))
        facts += instances(self.writer, splits)
        return [*dict.fromkeys(facts)]

    # Term by term

    def _by_termwise(
        self, claim: Assertion, given: Sequence[Assertion], is_linear: bool, depth: int
    ) -> bool:
        writer = self.writer
        for form in dict.fromkeys([claim, writer.expanded(claim)]) if claim.op != "!=" else ():
            for lemma, over in self._planes(form, given, is_linear):
                if found := self._summed(lemma, over, depth, not is_linear):
                    if writer.has(claim) or writer.algebra(claim, [*given, *found]):
                        return True
        return False

    def _planes(
        self, claim: Assertion, given: Sequence[Assertion], is_linear: bool
    ) -> Iterator[tuple[Assertion, Range]]:
        """Claims about each index whose sum is this one, G(Σ a, Σ b, …) ≥ 0, times a sum Σ w.

        Each is w·G + Σ ∂G·(a·Σ w − w·Σ a) ≥ 0, the tangent plane of G. The weight w is 1, or the
        term of another sum. Unless `is_linear`, every sum over one range is a variable of G.
        """
        laws, slack = self.laws, claim.difference[0]
        series = {x: found for x in sorted(symbols(slack)) if (found := laws.series(x))}
        slopes = {x: slope for x in series if (slope := derivative(slack, x)) is not None}
        order = sorted(slopes, key=lambda x: len(symbols(slopes[x]) & series.keys()))
        for over in dict.fromkeys(series[x].range for x in order):
            chosen: list[str] = []
            for x in (x for x in order if series[x].range == over):
                if not is_linear or symbols(slopes[x]).isdisjoint([*chosen, x]):
                    chosen.append(x)
            is_flat = symbols(*(slopes[x] for x in chosen)).isdisjoint(chosen)
            inner = laws.scope(over).expansion
            others = (
                s
                for s in laws.typed([*given[: len(self.writer.ledger.statement.assume)], claim])
                if s.range == over
            )
            weights = [
                s.body
                for s in others
                if _is_weight(s.body) and inner.shows(Assertion(s.body, ">=", 0))
            ]
            for w in [1, *weights[:2]] if chosen else ():
                with suppress(Unmet):
                    whole = self.writer.expansion.scalar(laws.closed(Series(w, over)))
                    rise = plus(times([slopes[x], series[x].body]) for x in chosen)
                    rest = minus(slack, plus(times([slopes[x], x]) for x in chosen))
                    if w != 1 and not inner.normal(rest):
                        break
                    plane = inner.normal(
                        plus([rise, ("/", times([w, rest]), whole)]) if inner.normal(rest) else rise
                    )
                    lemma = not_negative(plane, claim.op in ("<", ">"))
                    if is_flat or claim.op != "==":
                        yield lemma._replace(op="==") if claim.op == "==" else lemma, over
                if is_flat and w == 1 and claim.op != "==" and "Max" in str(whole):
                    with suppress(Unmet):
                        yield not_negative(inner.normal(rise)), over

    # Bounds on single sums

    def _by_bounds(self, claim: Assertion, given: Sequence[Assertion], depth: int) -> bool:
        """With the assumptions times weights, in two rounds, and then with Cauchy–Schwarz."""
        facts, seen = list(given), set[Series]()
        for _ in range(2):
            each = [x for x in self.laws.summands([claim, *facts]) if x not in seen]
            seen.update(each)
            lemmas = [*dict.fromkeys(pair for x in each for pair in self._weighted(x))]
            found = [
                x for pair in lemmas[:_MOST_LEMMAS] for x in self._summed(*pair, min(depth, 0))
            ]
            if not (found := [x for x in found if x not in facts]):
                break
            facts = self._rearranged(claim, [*facts, *found])
            if self._by_instances(claim, facts):
                return True
        found = self._cauchy_schwarz(claim, facts, depth)
        return bool(found) and self._by_squares(claim, [*facts, *found])

    def _by_squares(self, claim: Assertion, facts: Sequence[Assertion]) -> bool:
        return self.writer.algebra(claim, facts, squares=False) or self._by_instances(claim, facts)

    def _weighted(self, target: Series) -> Iterator[tuple[Assertion, Range]]:
        """The assumptions that bound the term of a sum, or that do so once they are multiplied."""
        laws, over = self.laws, target.range
        inner = laws.scope(over).expansion
        bodies = [target.body, *(opened(x)[1] for x in [target.body] if head_of(x) == "E")]
        for fact in self._assumed(over):
            for wanted in (m for body in bodies for m in inner.normal(body)):
                powers = {atom.term: k for atom, k in wanted}
                for x, bound in ((fact.left, fact.right), (fact.right, fact.left)):
                    if fact.op != "==" and x in powers and not laws.varies(bound):
                        if wanted[1:] or powers[x] != 1:
                            is_above = (fact.op[0] == "<") == (x == fact.left)
                            op = "<=" if is_above == (powers[x] > 0) else ">="
                            body = lone(wanted)
                            yield Assertion(body, op, substituted(body, {str(x): bound})), over
                            break
                else:
                    for m in inner.normal(fact.difference[0]):
                        own = tuple(power for power in m if laws.varies(power[0].term))
                        ratio = merged(wanted, own, -1)
                        is_part = (
                            {*own} & {*wanted}
                            and ratio
                            and {*dict(ratio)}.isdisjoint(dict({*own} & {*wanted}))
                        )
                        if is_part and fact[1:] != ("==", 0):
                            w = lone(ratio)
                            if fact.op == "==" or inner.shows(Assertion(w, ">=", 0)):
                                op = fact.op + "=" * (len(fact.op) == 1)
                                yield Assertion(("*", w, fact.left), op, ("*", w, fact.right)), over

    def _cauchy_schwarz(
        self, claim: Assertion, facts: Sequence[Assertion], depth: int
    ) -> list[Assertion]:
        laws, found = self.laws, []
        typed = laws.typed([claim, *facts[: len(self.writer.ledger.statement.assume)]])
        each = [*dict.fromkeys([*typed, *laws.summands([claim, *facts])])]
        for a, b, c in laws.cauchy_schwarz(each):
            related = [x for x in each if x.range == a.range and x.body not in (b, c)]
            lesser = [
                x
                for x in related
                if _entries(x.body) == _entries(a.body) and head_of(x.body) == "inner"
            ]
            if a in each or lesser:
                terms = [
                    put(
                        x,
                        {laws.point: opened(laws.closed(a._replace(body=plus([a.body, b, c]))))[2]},
                    )
                    for x in (a.body, b, c)
                ]
                of = laws.closed(a._replace(body=plus([a.body, b, c])))
                of = sealed(SUM, terms[0], *opened(of)[2:])
                found += self.writer.law("Cauchy-Schwarz for sums", of=of, terms=terms[1:])
            for x in lesser if a not in each else ():
                for side in (x.body, ("-", x.body)):
                    found += self._summed(Assertion(side, "<=", a.body), a.range, min(depth, 0))
        return found

    # Induction

    def _by_induction(self, claim: Assertion, given: Sequence[Assertion], depth: int) -> bool:
        if self.writer.scope[0] == "induction":
            return False
        for lemma in self._strengthened(claim):
            if self._induct(lemma, depth):
                signs = self.laws.signs(symbols(lemma.left, lemma.right))
                if self.writer.has(claim) or self._by_instances(claim, [*given, lemma, *signs]):
                    return True
        return False

    def _strengthened(self, claim: Assertion) -> Iterator[Assertion]:
        """The claim, and then the claim with the last term of a telescope, which it has dropped."""
        yield claim
        laws, slack, last = self.laws, claim.difference[0], []
        for x in sorted(symbols(slack)) if claim.op in ("<=", ">=") else ():
            series, slope = laws.series(x), derivative(slack, x)
            if series and slope is not None and (ends := laws.ends(series.range)):
                with suppress(Unmet):
                    for m, c in laws.polynomial(series).items():
                        if 1 in laws.offsets(series._replace(body=lone(m))):
                            last.append(times([slope, laws.at(as_term({m: c}), ends[1])]))
        if last:
            yield read_fact(str(Assertion(plus(last), "<=", slack)))

    def _induct(self, claim: Assertion, depth: int) -> bool:
        """On a symbol of the upper limits. The least of those becomes the point."""
        writer, laws = self.writer, self.laws
        sums = [opened(x) for x in having(INDEXED, within(claim.left, claim.right))]
        ranges = [ends for parts in sums if (ends := limits(parts[2], parts[3:]))]
        bound = {parts[2] for parts in sums}
        for size in dict.fromkeys(x for _, high in ranges for x in sorted(symbols(high) - bound)):
            own = [(low, minus(high, size)) for low, high in ranges if size in symbols(high)]
            excess = min(int(writer.expansion.normal(k).get((), 0)) for _, k in own)
            point, end = laws.point, laws.tidy(plus([size, number(excess)]))
            hypothesis = read_fact(str(_put(claim, {size: plus([point, number(-excess)])})))
            lows = [low for low, _ in own if not bound & within(low) and size not in within(low)]
            starts = [laws.tidy(minus(low, k)) for k in (0, 1) for low in lows]
            starts = [x for x in dict.fromkeys(starts) if writer.expansion.is_ordered(x, end)]
            for start in sorted(starts, key=lambda x: not symbols(x)) if not opened(size) else ():
                if all(writer.expansion.is_ordered(low, plus([start, 1])) for low in lows):
                    if found := self._inducted(hypothesis, start, end, depth):
                        return writer.has(claim) or writer.algebra(claim, found)
                    break
        return False

    def _inducted(
        self, hypothesis: Assertion, start: Term, end: Term, depth: int
    ) -> list[Assertion]:
        point = self.laws.point
        first, step = (_put(hypothesis, {point: x}) for x in (start, ("+", point, 1)))
        if not self._shown(first := read_fact(str(first)), False, depth):
            return []
        over = [*interval(point, start, minus(end, 1))]
        inner = self.writer.inside("induction", at=point, range=over, hypothesis=hypothesis)
        if not SumSearch(inner)._shown(step := read_fact(str(step)), False, depth):
            return []
        return self.writer.from_inside(inner, step, limits=[start, end], **{"from": [first]})


def _is_weight(body: Term) -> bool:
    return head_of(body) in ("entry", "call") or not any(map(opened, symbols(body)))


def _entries(term: Term) -> list[str]:
    return having(["entry"], within(term))
