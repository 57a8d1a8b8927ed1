"""The steps on sums, products and integrals as sentences, with their ordinary proofs in place."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from boundcalc.checker.binders.obligations import abstracted, asking, has_binders, plain
from boundcalc.checker.binders.rules import BINDER_RULES, HALF, Invocation, obligations
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import (
    Assertion,
    Term,
    binders,
    minus,
    plus,
    read_fact,
    read_term,
    substituted,
)
from boundcalc.report.document import Inline
from boundcalc.views.explanation.grounds import Ground, Referral, Sentence, Sifter
from boundcalc.views.explanation.outline import Outline, cited_in
from boundcalc.views.explanation.phrasing import Phrasing, formula, listing
from boundcalc.views.explanation.reasons import for_trust
from boundcalc.views.explanation.steps import letters_of, read_step
from boundcalc.views.explanation.tidy import likeness, tidy

Json = Mapping[str, Any]


def _shown(*parts: Term) -> Inline:
    return formula(*map(tidy, parts))


def _stated(fact: Assertion) -> Inline:
    is_value = fact.op == "==" and fact.left == fact.right
    return (_shown(fact.left), " has a value") if is_value else _shown(*fact)


def _key(fact: Assertion) -> Hashable:
    left, op, right = fact if fact.op[0] != ">" else (fact.right, "<" + fact.op[1:], fact.left)
    return likeness(tidy(left)), op, likeness(tidy(right))


def _is_alike(a: Term, b: Term) -> bool:
    return likeness(tidy(a)) == likeness(tidy(b))


@dataclass(frozen=True)
class BinderOutline:
    """One level of a proof. `said` has the sentences to cite for each fact that holds there."""

    ring: Ring
    sentences: list[Sentence] = field(default_factory=list)
    trusted: list[Sentence] = field(default_factory=list)
    said: Mapping[Assertion, tuple[Sentence, ...]] = field(default_factory=dict)
    stated: dict[Sentence, Hashable] = field(default_factory=dict)
    headings: tuple[Sentence, ...] = ()
    assumed: tuple[Assertion, ...] = ()

    def assuming(self, facts: tuple[Assertion, ...]) -> "BinderOutline":
        said = {x: (self._say(formula(*x), ", by assumption"),) for x in facts}
        return replace(self, said=said, assumed=facts)

    def establish(self, statement: Proposition, step: Json) -> Sentence:
        """The sentence that says the claim."""
        claim, found = statement.claim, self._grounds(statement, step)
        if len(found) == 1 and self.stated.get(found[0]) == _key(claim):
            return found[0]
        return self._state(claim, Referral(found).after(", by ") or ", by algebra")

    def _grounds(self, statement: Proposition, step: Json) -> tuple[Sentence, ...]:
        """Sentences from which the claim follows by putting in and rearranging."""
        if step["rule"] == "facts":
            return self._by_facts(statement, step)
        if step["rule"] in BINDER_RULES:
            return self._by_rule(statement, step)
        if has_binders(statement.claim):
            self.trusted.append(last := self._state(statement.claim, for_trust(step.get("data"))))
        else:
            self.stated[last := self._ordinary(plain(statement, self.ring), step)] = _key(
                statement.claim
            )
        return (last,)

    def _ordinary(self, statement: Proposition, step: Json) -> Sentence:
        read = read_step(step, statement.context(self.ring), statement)
        words = Phrasing(frozenset({*statement.domains, *letters_of(read)}))
        grounds = [Ground(fact, self.said.get(fact, ())) for fact in statement.assume]
        sifter = Sifter(statement, self.ring)
        outline = Outline(sifter, words, self.sentences, self.trusted, grounds, {}, self.headings)
        return outline.conclude(read, statement.claim, _stated(statement.claim))

    def _by_facts(self, statement: Proposition, step: Json) -> tuple[Sentence, ...]:
        parts = obligations(statement, "facts", step["data"], self.ring)
        pending, level = list(zip(parts, step["steps"], strict=True)), self
        facts = [*map(read_fact, step["data"]["facts"])]
        for fact in facts:
            if pending and pending[0][0].claim == fact and fact not in pending[0][0].assume:
                found = level._grounds(*pending.pop(0))
                found = (level._state(fact, (", by ", Referral(found))),) if found[1:] else found
                level = level._knowing({fact: found})
        whole = asking(statement, self.ring, statement.claim, facts)
        if not pending or _is_rearranging(pending[0][1]):
            if statement.claim in facts:
                return level.said.get(statement.claim, ())
            own = set(binders(*(fact.difference[0] for fact in (statement.claim, *facts))))
            given = [x for x in statement.assume if own & set(binders(x.difference[0]))]
            given = [x for x in given if not facts or x in self.assumed]
            return tuple(x for fact in (*given, *facts) for x in level.said.get(fact, ()))
        scalar, meanings = abstracted(whole, self.ring)
        pairs = zip(scalar.assume, whole.assume, strict=True)
        inner = level._knowing({new: level.said.get(old, ()) for new, old in pairs})
        used = [x for x in meanings if re.search(rf"\b{x}\b", str(pending[0][1]))]
        if used:
            names = listing((formula(x), " for ", _shown(meanings[x])) for x in used)
            inner = inner._under(("Write ", names, "."))
        last = inner.establish(scalar, pending[0][1])
        return (self._state(statement.claim, (", by ", Referral((last,)))) if used else last,)

    def _by_rule(self, statement: Proposition, step: Json) -> tuple[Sentence, ...]:
        rule, data, claim = step["rule"], step["data"], statement.claim
        use = Invocation(statement, data, self.ring)
        last = [*BINDER_RULES[rule](use)][-1]
        parts = obligations(statement, rule, data, self.ring)
        pending = list(zip(parts, step["steps"], strict=True))
        has_bound = rule not in ("dichotomy", "finiteness")
        then = pending.pop() if has_bound and parts[-1:] == [last] else None
        own, cited = asking(statement, self.ring, claim).assume, list[Sentence]()
        levels: dict[tuple[Assertion, ...], BinderOutline] = {(): self}
        for part, proof in pending:
            if (where := tuple(fact for fact in part.assume if fact not in own)) not in levels:
                new = sorted(part.domains.keys() - statement.domains.keys())
                levels[where] = self._supposing(where, new, part)
            found = levels[where].establish(part, proof)
            is_value = part.claim.left == part.claim.right and proof["rule"] not in BINDER_RULES
            cited += [] if is_value or proof["rule"] == "finiteness" else [found]
        if rule == "dichotomy":
            return (
                self._state(claim, (", since it holds in each case, by ", Referral(tuple(cited)))),
            )
        reason = (_words(rule, use), Referral(tuple(cited)).after(", using "))
        bound = last.claim.left if has_bound else claim.right
        if _is_alike(bound, claim.right) or (
            not then and rule in ("writing out", "antiderivative")
        ):
            return (self._state(claim, reason),)
        first = self._state(Assertion(claim.left, use.op, bound), reason)
        return (first, *(self._grounds(*then) if then else ()))

    def _supposing(
        self, where: tuple[Assertion, ...], new: list[str], part: Proposition
    ) -> "BinderOutline":
        names = [(formula(x), " be whole" if x in part.integers else " be real") for x in new]
        lead = ("Let ", listing(names), ", with ") if new else "Case "
        inner = self._under((lead, listing(_shown(*fact) for fact in where), ":"))
        return inner._knowing(dict.fromkeys(where, inner.headings[-1:]))

    def _under(self, heading: Inline) -> "BinderOutline":
        return replace(self, headings=(*self.headings, self._say(heading, None)))

    def _knowing(self, facts: Mapping[Assertion, tuple[Sentence, ...]]) -> "BinderOutline":
        return replace(self, said={**self.said, **facts})

    def _state(self, fact: Assertion, reason: Inline) -> Sentence:
        self.stated[sentence := self._say(_stated(fact), reason)] = _key(fact)
        return sentence

    def _say(self, claim: Inline, reason: Inline) -> Sentence:
        needs = (*cited_in(reason), *self.headings[-1:])
        self.sentences.append(Sentence(claim, reason, len(self.headings), needs))
        return self.sentences[-1]


def _is_rearranging(step: Json) -> bool:
    is_plain = step["rule"] in ("signs", "sum", "substitution")
    return is_plain and all(map(_is_rearranging, step["steps"]))


def _words(rule: str, use: Invocation) -> Inline:
    """Why a rule gives its bound. Its data have been read by the checker."""
    s, data = use.binder(), use.data
    part = {"sum": "term", "prod": "factor"}.get(s.head, "")
    match rule:
        case "finiteness" if not part:
            return ", since the integrand is continuous"
        case "finiteness":
            return f", as that is so of each {part}"
        case "writing out":
            count = data.get("first", 0)
            return f", since it has {count or 'no'} {part}{'s' * (count != 1)}"
        case "splitting":
            return (", by splitting the range at ", _shown(use.term("at")))
        case "reindexing":
            t, shift = use.name(), use.term("shift")
            new = minus(shift, t) if data.get("reversed") else plus([t, shift])
            return (", by putting ", _shown(new), " for ", formula(s.variable))
        case "widening":
            sign = "negative" if use.op == "<=" else "positive"
            return f", since what the wider range adds is not {sign}"
        case "induction":
            t, start = use.name(), plus([s.low, minus(data.get("first", 0), 1)])
            before = substituted(bound := use.term("bound"), {t: minus(t, 1)})
            step = _shown(("*" if s.head == "prod" else "+", before, s.at(t)), use.op, bound)
            return (", by induction from ", _shown(t, "==", start), ", with the step ", step)
        case "comparison":
            g = plus(("*", read_term(c), read_term(h)) for c, h in data["terms"])
            how = f", {part} by {part}, since " if part else ", since the integrands have "
            op = use.statement.claim.op if data.get("strict") and s.head != "prod" else use.op
            is_same = _is_alike(f := s.at(use.name()), g)
            return ", by linearity" if is_same else (how, _shown(f, op, g))
        case "integral test" if use.term("shift") == HALF:
            return f", since the term is {'concave' if use.op == '>=' else 'convex'}"
        case "integral test":
            t, x = use.name(), use.name("point")
            end = plus([t, use.term("shift")])
            between = _shown(minus(end, 1), "<", x, "<", end)
            return (", since ", _shown(s.at(t), use.op, s.at(x)), " for ", between)
        case "antiderivative":
            return (", since ", _shown(use.term("function")), " is an antiderivative")
        case "limit":
            end = s.high if data["end"] == "high" else s.low
            return (", by letting ", formula(use.name()), " tend to ", _shown(end))
        case "logarithms":
            return ", by taking logarithms"
    return f", by {data['entry']}"
