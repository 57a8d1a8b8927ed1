"""The order in which the laws are tried."""

from collections.abc import Iterator, Sequence

from boundcalc.checker.opaque.spelling import comparison, having, head_of, opened, put, within
from boundcalc.checker.terms import Assertion, Term, read_fact, symbols
from boundcalc.opaque import extrema
from boundcalc.opaque.means import MeanLaws, means_in, tangent
from boundcalc.opaque.vectors import VectorLaws, squared
from boundcalc.opaque.writer import ProofWriter

DEEPEST = 4  # Operators, one inside the other.


class LawSearch:
    def __init__(self, writer: ProofWriter) -> None:
        self.writer = writer
        self._failed: set[tuple[Assertion, bool]] = set()

    def show(self, claim: Assertion, with_lemmas: bool = False, depth: int = DEEPEST) -> bool:
        """Whether the claim has become a fact. Lemmas are guessed only `with_lemmas`."""
        key = claim, with_lemmas
        if self.writer.has(claim) or key in self._failed or depth < 0:
            return self.writer.has(claim)
        self._failed.add(key)  # Nor may it rest on itself.
        return self._attempt(claim, self._given(claim), with_lemmas, depth)

    def _attempt(
        self, claim: Assertion, given: Sequence[Assertion], with_lemmas: bool, depth: int
    ) -> bool:
        if with_lemmas:
            return self._by_lemmas(claim, given, depth - 1) or self._both_ways(claim, True, depth)
        return (
            self._by_squaring(claim, given, depth)
            or self._by_instances(claim, given)
            or self._by_tangent(claim, given, False, depth - 1)
            or self._by_least_bound(claim, given, False, depth - 1)
            or self._both_ways(claim, False, depth)
        )

    def forget_failures(self) -> None:
        self._failed.clear()

    def _given(self, claim: Assertion) -> list[Assertion]:
        """The assumptions and ranges, with what a definition would hide."""
        writer, ledger = self.writer, self.writer.ledger
        inside = within(claim.difference[0])
        ranges = (c for name, its in ledger.points.items() if name in inside for c in its)
        found = [*ledger.statement.assume, *filter(None, map(comparison, ranges))]
        for x in filter(opened, ledger.expansion.definitions):
            if (
                isinstance(x, str)
                and ledger.statement.is_scalar(x)
                and -1 not in (signs := ledger.expansion.signs_by_kind(x))
            ):
                found += writer.law("sign", fact=Assertion(x, ">=" if 0 in signs else ">", 0))
        return found

    def _by_instances(self, claim: Assertion, given: Sequence[Assertion]) -> bool:
        """Algebra, with more and more instances of the laws that need no proof of their own."""
        writer = self.writer
        facts = [*given, *extrema.values(writer, claim, given)]
        for label in means_in(claim, *given):
            facts += MeanLaws(writer, [claim, *facts], label).at_sight()
        vectors = VectorLaws(writer, [claim, *facts])
        if writer.algebra(claim, facts, vectors.expanded):
            return True
        squares = vectors.squares()
        if squares and writer.algebra(claim, [*facts, *squares], vectors.expanded):
            return True
        triangles = vectors.triangles()
        if any(self._by_bounding(claim, given, fact) for fact in triangles):
            return True
        if triangles and writer.algebra(claim, [*facts, *triangles], vectors.expanded, False):
            return True
        for more in (vectors.angles, lambda: [*squares, *vectors.further_angles()]):
            if new := [fact for fact in more() if fact not in facts]:
                facts += new
                if writer.algebra(claim, facts, vectors.expanded):
                    return True
        return False

    def _by_bounding(self, claim: Assertion, given: Sequence[Assertion], fact: Assertion) -> bool:
        """A ≤ B through A with an upper bound in place of a term. Each half is easier."""
        algebra, (x, _, bound) = self.writer.algebra, fact
        if claim.op not in ("<", "<=") or (x == claim.left and bound == claim.right):
            return False
        if not isinstance(x, str) or x not in symbols(claim.left) - symbols(claim.right):
            return False
        middle = claim.at({x: bound}).left
        first, second = (
            Assertion(claim.left, "<=", middle),
            Assertion(middle, claim.op, claim.right),
        )
        return (
            algebra(second, given, squares=False)
            and algebra(first, [*given, fact], squares=False)
            and algebra(claim, [first, second], squares=False)
        )

    def _by_squaring(self, claim: Assertion, given: Sequence[Assertion], depth: int) -> bool:
        """A comparison of two lengths, where an assumption speaks of an inner product."""
        left, right = map(squared, (claim.left, claim.right))
        if (
            left is None
            or right is None
            or not having(["inner"], symbols(*(a.difference[0] for a in given)))
        ):
            return False
        lemma = Assertion(left, claim.op, right)
        return self.show(lemma, False, depth - 1) and self.writer.algebra(
            claim, [*given, lemma], squares=False
        )

    def _both_ways(self, claim: Assertion, with_lemmas: bool, depth: int) -> bool:
        halves = [claim._replace(op=op) for op in ("<=", ">=")]
        if claim.op != "==" or not all(self._shown(half, with_lemmas, depth) for half in halves):
            return False
        return self.writer.algebra(claim, halves)

    def _by_tangent(
        self, claim: Assertion, given: Sequence[Assertion], with_lemmas: bool, depth: int
    ) -> bool:
        writer = self.writer
        for form in dict.fromkeys([claim, writer.expanded(claim)]):
            for label, bodies in means_in(form).items():
                is_fixed = not writer.ledger.statement.is_random(form.difference[0], label)
                lemma = tangent(form, bodies, writer.expansion) if is_fixed else None
                if lemma and self._shown(lemma := read_fact(str(lemma)), with_lemmas, depth):
                    mean = writer.law("expectation", fact=lemma, label=list(label))
                    if writer.has(claim) or (mean and writer.algebra(claim, [*given, *mean])):
                        return True
        return False

    def _shown(self, claim: Assertion, with_lemmas: bool, depth: int) -> bool:
        return self.show(claim, False, depth) or (with_lemmas and self.show(claim, True, depth))

    def _by_least_bound(
        self, claim: Assertion, given: Sequence[Assertion], with_lemmas: bool, depth: int
    ) -> bool:
        writer = self.writer
        for extremum in extrema.extrema_in(claim):
            bound = extrema.solved_for(writer, claim, extremum)
            if bound is not None and (at := extrema.point_for(writer, extremum, bound)):
                _, body, x, *_ = opened(extremum)
                op = "<=" if head_of(extremum) == "sup" else ">="
                lemma = Assertion(put(body, {x: at}), op, bound)
                writer.law("value", of=extremum, at=at)  # It opens those in its body.
                if self._shown(lemma, with_lemmas, depth):
                    found = writer.law("least bound", of=extremum, at=at, bound=bound, fact=lemma)
                    return writer.has(claim) or writer.algebra(claim, [*given, *found])
        return False

    def _by_lemmas(self, claim: Assertion, given: Sequence[Assertion], depth: int) -> bool:
        facts = list(given)
        for lemmas in self._lemmas([claim, *given], depth):
            facts += lemmas
            if lemmas and (self.writer.has(claim) or self._by_instances(claim, facts)):
                return True
        has_inner = any(map(opened, _inside(claim)))
        return has_inner and (
            self._by_tangent(claim, given, True, depth)
            or self._by_least_bound(claim, given, True, depth)
        )

    def _lemmas(self, facts: Sequence[Assertion], depth: int) -> Iterator[list[Assertion]]:
        """Those of the guesses that can be shown, kind by kind."""
        writer = self.writer
        yield [lemma for lemma in extrema.subadditive(facts) if self.show(lemma, False, depth)]
        found = extrema.arbitrary_values(writer, facts)
        for lemma in extrema.inverted(facts[0]):
            if self.show(lemma, False, depth) or writer.algebra(lemma, [*facts[1:], *found]):
                found.append(lemma)
        yield found
        for label in means_in(*facts):
            integrated = MeanLaws(writer, facts, label).integrated_facts()
            laws, found = MeanLaws(writer, [*facts, *integrated], label), []
            for a, b, c in laws.moments():
                if self.show(lemma := Assertion(("**", a, 2), "<=", ("*", b, c)), False, 0):
                    data = {"terms": [a, b, c], "label": list(label), "fact": lemma}
                    found += writer.law("Cauchy-Schwarz for means", **data)
            yield found
            pointwise = [lemma for lemma in laws.pointwise() if self.show(lemma, False, depth - 1)]
            yield [mean for lemma in pointwise for mean in laws.integrated(lemma)]
            yield [lemma for lemma in laws.jensen() if self.show(lemma, False, depth)]


def _inside(claim: Assertion) -> Iterator[Term]:
    """The expectations and extrema that lie in another."""
    for x in symbols(claim.difference[0]):
        yield from (y for y in within(*opened(x)[1:]) if head_of(y) in ("E", "Pr", "sup", "inf"))
