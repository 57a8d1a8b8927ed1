"""The formulas of one proof as they are shown, and the letters that are still free."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import as_term
from boundcalc.checker.terms import Assertion, Term, length, subterms
from boundcalc.report.document import Inline, joined
from boundcalc.syntax.print.chains import Chain
from boundcalc.views.explanation.tidy import difference, tidy, unsigned

_LONGEST = 3_000  # Parts of a formula: some pages.


@dataclass(frozen=True)
class Phrasing:
    """`shorter` has terms that are shown as others, which equal them at this place in the proof."""

    taken: frozenset[str]
    shorter: Mapping[Term, Term] = field(default_factory=dict)

    def term(self, term: Term) -> Term:
        return tidy(self._shortened(term) if self.shorter else term)

    def _shortened(self, term: Term) -> Term:
        if not isinstance(term, tuple) or term in self.shorter:
            return self.shorter.get(term, term)
        return (term[0], *map(self._shortened, term[1:]))

    def fact(self, fact: Assertion) -> Assertion:
        return Assertion(self.term(fact.left), fact.op, self.term(fact.right))

    def difference(self, fact: Assertion) -> Term:
        """The greater side less the other."""
        left, op, right = self.fact(fact)
        return unsigned(difference(right, left) if op[0] == "<" else difference(left, right))

    def simplifying(self, term: Term, known: Context, share: float) -> "Phrasing":
        """With `term` in the checker's normal form, if that has at most this share of its parts."""
        p = known.normal(term)
        best = min((tidy(as_term(q)) for q in (p, known.ring.factored(p))), key=size)
        is_shorter = isinstance(term, tuple) and size(best) <= share * size(self.term(term))
        return replace(self, shorter={**self.shorter, term: best}) if is_shorter else self

    def free(self, letters: str, also_taken: Collection[str] = ()) -> str:
        names = (x + str(k or "") for k in count() for x in letters)
        return next(x for x in names if x not in self.taken and x not in also_taken)


def size(term: Term) -> int:
    return sum(1 for _ in subterms(term))


def formula(*parts: Term) -> Inline:
    if sum(map(length, parts)) > _LONGEST:
        return "[a formula that is too long to print]"
    return Chain(*parts)


def listing(items: Iterable[Inline]) -> Inline:
    """a, b and c"""
    *most, last = items
    return (joined(most), " and ", last) if most else last
