"""The steps of a proof as sentences, premises first. What says nothing new gets none."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial

from boundcalc.checker import TRUSTED
from boundcalc.checker.calculus import derivative
from boundcalc.checker.context import Context
from boundcalc.checker.rules import RULES, Supposition
from boundcalc.checker.terms import Assertion, Rejected, Term, read_term, substituted, symbols
from boundcalc.report.document import Inline, leaves
from boundcalc.views.explanation import reasons
from boundcalc.views.explanation.grounds import Ground, Referral, Sentence, Sifter
from boundcalc.views.explanation.phrasing import Phrasing, formula, listing
from boundcalc.views.explanation.steps import ReadCase, ReadStep
from boundcalc.views.explanation.tidy import as_number, likeness

_TURNED = {">": "<", ">=": "<="}


@dataclass
class Outline:
    """The top of a proof, or the inside of a case. All of them add to the same `sentences`."""

    sifter: Sifter
    words: Phrasing
    sentences: list[Sentence] = field(default_factory=list)
    trusted: list[Sentence] = field(default_factory=list)
    grounds: list[Ground] = field(default_factory=list)
    said: dict[Hashable, Sentence] = field(default_factory=dict)
    headings: tuple[Sentence, ...] = ()
    is_closed: bool = False  # Whether a contradiction has been drawn.

    def assume(self, fact: Assertion) -> None:
        """As it stands, since tidying could drop a part that restricts its domain."""
        self._state(fact, ", by assumption").claim = formula(*fact)

    def conclude(self, step: ReadStep, claim: Assertion, shown: Inline) -> Sentence:
        """The last sentence, which says `claim` in the form `shown`, or is a contradiction."""
        start = len(self.sentences)
        self._follow(step, is_last=True)
        last = self.sentences[-1] if self.sentences[start:] else None
        if last and (self.is_closed or last is self._earlier(claim)):
            last.claim = last.claim if self.is_closed else shown
            return last
        if step.after.is_empty:
            return self._contradiction(step.after)
        return self._say(shown, self._by_signs(claim, step.after))

    def _follow(self, step: ReadStep, is_last: bool = False) -> None:
        cases = [premise for premise in step.premises if isinstance(premise, ReadCase)]
        before = len(self.grounds)
        for premise in step.premises:
            if isinstance(premise, ReadStep) and not self.is_closed:
                self._follow(premise)
        if self.is_closed:
            return
        if step.known.is_empty:
            self._contradiction(step.known)
        elif step.rule == TRUSTED:
            needs = Referral.of(self.grounds[before:]).sentences
            needs += tuple(self._case(case, case.step.claim, "Suppose ") for case in cases)
            sentence = self._state(step.claim, reasons.for_trust(step.data), needs)
            self.trusted.append(sentence)
        elif earlier := self._earlier(step.claim):
            self.grounds.append(Ground(step.claim, (earlier,)))
        else:
            reason = self._reason(step, cases)
            is_restated = step.rule == "signs" and reason[:1] == (reasons.REARRANGING,)
            if not is_last and (is_restated or self._is_idle(step.claim)):
                self.grounds.append(Ground(step.claim, cited_in(reason)))
            else:
                self._state(step.claim, reason)

    def _reason(self, step: ReadStep, cases: list[ReadCase]) -> Inline:
        claim, data = step.claim, step.data
        match step.rule:
            case "signs":
                return self._by_signs(claim, step.known)
            case "sum" | "lemma":
                used, known = self._needed(step, [])
                explain = reasons.for_sum if step.rule == "sum" else reasons.for_lemma
                return explain(claim, data, known, used, self.words)
            case "intervals":  # Any fact may rule a cell out.
                used = self.grounds if symbols(claim.difference[0]) else []
                return reasons.for_intervals(claim, data, step.known, used, self.words)
            case "cases":
                ends = Referral(tuple(self._case(case, claim, "Case ") for case in cases))
                others = self._cited(step, cases).after(", and there is no other case, by ")
                return (", since it holds in each case, by ", ends, others)
            case "substitution":
                x, _, value = cases[0].where[0]
                end = self._case(cases[0], claim.at({str(x): value}), "Put ")
                equation = formula(x, "==", self.words.term(value))
                by = self._cited(step, cases).after(" by ")
                return (", by ", Referral((end,)), ", since ", equation, by)
            case "mean value":
                return self._by_mean_value(step, cases[0])
            case "concavity":
                return self._by_concavity(step, cases[0])
        return (f", by the rule of {step.rule}", Referral.of(self.grounds).after(", using "))

    def _by_signs(self, claim: Assertion, known: Context) -> Inline:
        if (earlier := self._earlier(claim)) is not None:
            return (", by ", Referral((earlier,)))
        used, known = self.sifter.needed(self.grounds, known, lambda each: each.require(claim))
        return reasons.for_signs(claim, known, used, self.words)

    def _on_derivative(
        self, step: ReadStep, case: ReadCase, order: int, op: str, *points: Term
    ) -> tuple[str, Term, Term, Sentence]:
        """The name of the function, the two ends, and the line with the sign of its derivative."""
        (a, _, t), (_, _, b) = case.where
        f = slope = read_term(step.data["function"])
        for _ in range(order):
            slope = derivative(slope, str(t)) or 0
        name = self.words.free("fgh")
        for at in (a, b, *points):
            self.words = self.words.simplifying(substituted(f, {str(t): at}), step.known, 0.6)
        words, derived = replace(self.words, taken=self.words.taken | {name}), name + "'" * order
        a, b = words.term(a), words.term(b)
        between = formula(a, "<", t, "<", b)
        heading: Inline = ("Let ", formula((name, t), "==", words.term(f)), " and ", between)
        if not case.step.after.is_empty:
            words = words.simplifying(slope, case.step.after, 1)
            heading += (". Then ", formula((derived, t), "==", words.term(slope)))
        shown = formula((derived, t), op, 0)
        return name, a, b, self._within(case, (heading, "."), words, Assertion(slope, op, 0), shown)

    def _by_concavity(self, step: ReadStep, case: ReadCase) -> Inline:
        op = "<" if case.step.claim[1:] == ("<", 0) else "<="
        name, a, b, end = self._on_derivative(step, case, 2, op, x := read_term(step.data["at"]))
        x, cited = self.words.term(x), self._cited(step, [case])
        return (
            (", since ", formula(name), " is concave by ", Referral((end,)), ", so "),
            (formula((name, x)), " lies above the chord from ", formula((name, a))),
            (" to ", formula((name, b)), ", and neither of those is negative"),
            cited.after(", using "),
        )

    def _by_mean_value(self, step: ReadStep, case: ReadCase) -> Inline:
        op = step.data["slope"]
        op = op if op in (">", ">=", "<") else "<="  # As the rule takes it.
        name, a, b, end = self._on_derivative(step, case, 1, op)
        is_apart = step.known.shows(Assertion(case.where[0].left, "<", case.where[1].right))
        order = "<" if is_apart and {step.claim.op, op} <= {"<", ">"} else "<="
        low, high = (a, b) if op[0] == ">" else (b, a)
        return (
            (", since ", formula((name, low), order, (name, high))),
            (" by the mean value theorem and ", Referral((end,)), ", as ", formula(a, order, b)),
            self._cited(step, [case]).after(", using "),
        )

    def _case(self, case: ReadCase, claim: Assertion, word: str) -> Sentence:
        proviso = ", and both sides of the claim have values" * self._is_singular(case)
        heading = (word, listing(formula(*self.words.fact(f)) for f in case.where), proviso, ":")
        return self._within(case, heading, self.words, claim, formula(*self.words.fact(claim)))

    def _is_singular(self, case: ReadCase) -> bool:
        """Whether it sets a symbol to 0, and leaves out points at which a side has no value."""
        x, op, value = case.where[0]
        statement = self.sifter.statement
        if (op, value) != ("==", 0) or statement.domains.get(str(x)) != "nonnegative":
            return False
        try:
            known = statement.context(self.sifter.bare.ring).assuming(case.where[0])
            known.normal(statement.claim.at({str(x): 0}).difference[0])
        except Rejected:
            return True
        return False

    def _within(
        self, case: ReadCase, heading: Inline, words: Phrasing, claim: Assertion, shown: Inline
    ) -> Sentence:
        first = self._say(heading, None)
        inner = replace(
            self,
            words=words,
            grounds=[*self.grounds, *(Ground(fact, (first,), True) for fact in case.where)],
            said={**self.said, **{self._key(fact): first for fact in case.where}},
            headings=(*self.headings, first),
        )
        if case.known.is_empty:
            return inner._contradiction(case.known)
        return inner.conclude(case.step, claim, shown)

    def _contradiction(self, known: Context) -> Sentence:
        used, _ = self.sifter.needed(self.grounds, known, _require_empty)
        self.is_closed = True
        return self._say("This is impossible", Referral.of(used).after(", by "))

    def _needed(self, step: ReadStep, cases: list[ReadCase]) -> tuple[list[Ground], Context]:
        inside = [Supposition(case.where, case.step.after) for case in cases]
        rule = partial(RULES[step.rule], step.claim, step.data)
        return self.sifter.needed(self.grounds, step.known, lambda known: rule(known, inside))

    def _cited(self, step: ReadStep, cases: list[ReadCase]) -> Referral:
        return Referral.of(self._needed(step, cases)[0])

    def _key(self, fact: Assertion) -> Hashable:
        left, op, right = self.words.fact(fact)
        if op in _TURNED:
            left, op, right = right, _TURNED[op], left
        return likeness(left), op, likeness(right)

    def _earlier(self, fact: Assertion) -> Sentence | None:
        strict = fact._replace(op=fact.op[0]) if fact.op in ("<=", ">=") else fact
        return self.said.get(self._key(fact)) or self.said.get(self._key(strict))

    def _is_idle(self, fact: Assertion) -> bool:
        """Whether it reads x ≤ x or 2 > 0, or only gives the sign that a symbol has throughout."""
        left, _, right = shown = self.words.fact(fact)
        if likeness(left) == likeness(right):
            return 0 in fact.difference[1]
        if as_number(left) is not None and as_number(right) is not None:
            return self.sifter.bare.shows(shown)
        is_sign = 0 in (left, right) and isinstance(left or right, str)
        return is_sign and self.sifter.bare.shows(shown)

    def _state(self, fact: Assertion, reason: Inline, needs: tuple[Sentence, ...] = ()) -> Sentence:
        sentence = self._say(formula(*self.words.fact(fact)), reason, needs)
        self.said[self._key(fact)] = sentence
        self.grounds.append(Ground(fact, (sentence,)))
        return sentence

    def _say(self, claim: Inline, reason: Inline, needs: tuple[Sentence, ...] = ()) -> Sentence:
        needs = (*needs, *cited_in(reason), *self.headings[-1:])
        self.sentences.append(Sentence(claim, reason, len(self.headings), needs))
        return self.sentences[-1]


def cited_in(reason: Inline) -> tuple[Sentence, ...]:
    citations = (leaf for leaf, _ in leaves(reason) if isinstance(leaf, Referral))
    return tuple(each for citation in citations for each in citation.sentences)


def _require_empty(known: Context) -> None:
    if not known.is_empty:
        raise Rejected("no contradiction is seen")
