"""Which facts a step needs. A certificate does not say, so each is left out in turn."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from boundcalc.checker.context import Context
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import Assertion, Rejected
from boundcalc.report.document import Inline

_MOST_WORK = 400_000  # For one proof, in the checker's units. After it, every fact is cited.


@dataclass(eq=False)
class Sentence:
    """A line before it has its number. Its `reason` may hold `Referral`s."""

    claim: Inline
    reason: Inline
    depth: int
    needs: tuple["Sentence", ...] = ()  # Those that must be printed if it is.


@dataclass(frozen=True, eq=False)
class Ground:
    """A fact, and the sentences to cite for it. There are none if it goes without saying."""

    fact: Assertion
    sentences: tuple[Sentence, ...]
    is_hypothesis: bool = False


@dataclass(frozen=True)
class Referral:
    """Stands for the numbers of these sentences."""

    sentences: tuple[Sentence, ...]

    @classmethod
    def of(cls, grounds: Sequence[Ground]) -> "Referral":
        return cls(tuple(dict.fromkeys(each for ground in grounds for each in ground.sentences)))

    def after(self, words: str) -> Inline:
        """The numbers after these words, or nothing if there are none."""
        return (words, self) if self.sentences else ()


class Sifter:
    def __init__(self, statement: Proposition, ring: Ring) -> None:
        self.statement, self._ring, self._work = statement, ring, _MOST_WORK
        self.bare = replace(statement, assume=()).context(ring)
        self._contexts: dict[tuple[Context, Ground], Context] = {}

    def needed(
        self, grounds: Sequence[Ground], known: Context, test: Callable[[Context], object]
    ) -> tuple[list[Ground], Context]:
        """Few grounds under which `test` raises nothing, as under all. Late ones are preferred."""
        for few in ([], *([ground] for ground in grounds[::-1])):
            if found := self._passing(few, test, known.is_empty):
                return few, found
        kept = list(grounds)
        for ground in grounds:
            if self._work <= 0:
                break
            rest = [each for each in kept if each is not ground]
            if found := self._passing(rest, test, known.is_empty):
                kept, known = rest, found
        return kept, known

    def _passing(
        self, grounds: Sequence[Ground], test: Callable[[Context], object], may_be_empty: bool
    ) -> Context | None:
        if self._work <= 0:
            return None
        spare, self._ring.work = self._ring.work, self._work - len(grounds)
        try:
            with suppress(Rejected):
                known = self.bare
                for ground in grounds:
                    known = self._with(known, ground)
                if may_be_empty or not known.is_empty:
                    test(known)
                    return known
            return None
        finally:
            self._work, self._ring.work = self._ring.work, spare

    def _with(self, known: Context, ground: Ground) -> Context:
        if (known, ground) not in self._contexts:
            self._contexts[known, ground] = (
                self.statement.supposing(known, ground.fact)
                if ground.is_hypothesis
                else known.assuming(ground.fact)
            )
        return self._contexts[known, ground]
