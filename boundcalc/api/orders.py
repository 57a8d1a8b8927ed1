"""What the answers about orders share: the search under a time limit, and how they are shown."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import sympy as sp

from boundcalc.api.answer import ANSWERED, UNDECIDED, Answer
from boundcalc.catalog import Question
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, symbol
from boundcalc.expr.enclosure import constant_sign
from boundcalc.orders import Setting
from boundcalc.orders.cases import Case
from boundcalc.orders.evidence import Dominance, DominanceProof, RefutingPath
from boundcalc.orders.setting import Stuck
from boundcalc.report.document import Block, Inline, Paragraph, Styled, Tree, joined
from boundcalc.syntax import to_ascii, to_python, to_text
from boundcalc.timeout import within

_T = TypeVar("_T")

_MOST_SUGGESTIONS = 5
_SIGNS = {"<": " < ", "<=": " ≤ "}


@dataclass(frozen=True)
class Outcome(Generic[_T]):
    """The cases of one search. If it got stuck, `hints` are assumptions that let it finish."""

    setting: Setting
    cases: tuple[Case[_T], ...]
    hints: tuple[Relation, ...] = ()
    with_hints: _T | None = None

    @property
    def sole(self) -> _T | None:
        """The answer, if one serves for all values of the constants."""
        return self.cases[0].answer if len(self.cases) == 1 else None

    @property
    def reason(self) -> str | None:
        """What stopped the search, and the flags that would help."""
        case = next((case for case in self.cases if case.stuck), None)
        if case is None:
            return None
        when = f" when {' and '.join(map(to_text, case.when))}" if case.when else ""
        flags = " ".join(f'--assume "{to_ascii(hint)}"' for hint in self.hints)
        return f"{case.stuck}{when}" + (f". Add {flags}" if flags else "")

    @property
    def has_limit(self) -> bool:
        answered = [case for case in self.cases if case.answer is not None]
        return self.setting.large is not None and any(
            case.has_limit for case in answered or self.cases
        )

    def label(self, case: Case[_T]) -> Inline:
        """The conditions of a case, and a warning if they leave the large variable no room."""
        bounded = (" (which bounds ", self.setting.large, ")")
        return (when_of(case.when), bounded if self.has_limit and not case.has_limit else "")

    def conditions(self, case: Case[_T]) -> dict[str, Any]:
        bounded = {"large": None} if self.has_limit and not case.has_limit else {}
        return {"when": list(map(to_python, case.when)), **bounded}


class OrderAnswer(Answer):
    """An answer that rests on one search for orders."""

    _outcome: Outcome[Any]

    @property
    def reason(self) -> str | None:
        """What left the answer undecided, if anything did."""
        return self._outcome.reason

    @property
    def exit_status(self) -> int:
        return UNDECIDED if self.reason else ANSWERED


def searched(
    setting: Setting, search: Callable[[Setting], Sequence[Case[_T]]], timeout: float | None
) -> Outcome[_T]:
    def run() -> Outcome[_T]:
        cases = tuple(search(setting))
        hints: list[Relation] = []
        latest: Sequence[Case[_T]] = cases
        while len(hints) < _MOST_SUGGESTIONS and (more := _missing(latest, hints)):
            try:
                latest = search(setting.assuming(*hints, *more))
            except BoundcalcError:
                break
            hints += more
        if not hints or any(case.stuck for case in latest):
            return Outcome(setting, cases)
        return Outcome(setting, cases, tuple(hints), latest[0].answer if len(latest) == 1 else None)

    try:
        return within(timeout, run)
    except Undecided as stop:
        return Outcome(setting, (Case((), None, Stuck(str(stop))),))


def _missing(cases: Sequence[Case[Any]], tried: list[Relation]) -> list[Relation]:
    stops = [case.stuck for case in cases if case.stuck]
    answered = [case for case in cases if not case.stuck and case.when]
    if stops and answered:
        roomy = [c for c in answered if all(r.op != "==" for r in c.when)] or answered
        return [r for r in roomy[0].when if r not in tried]
    return [stop.needs for stop in stops if stop.needs and stop.needs not in tried][:1]


def python_of(expr: sp.Expr | None) -> str | None:
    return None if expr is None else to_python(expr)


def setting_to_dict(question: Question, outcome: Outcome[Any]) -> dict[str, Any]:
    setting = outcome.setting
    stopped = {"reason": outcome.reason} if outcome.reason else {}
    return {
        "vars": [x.name for x in setting.variables],
        "large": setting.large.name if setting.large is not None and outcome.has_limit else None,
        "constants": [x.name for x in question.constants if x not in setting.variables],
        "assume": list(map(to_python, setting.assume)),
        **stopped,
    }


def scope_note(question: Question, outcome: Outcome[Any]) -> Paragraph:
    """The variables, the constants and the assumptions, which every answer states."""
    setting = outcome.setting
    parts: list[Inline] = []
    tracked = [x for x in setting.variables if x not in question.over]
    others = [x for x in tracked if x != setting.large or not outcome.has_limit]
    if outcome.has_limit:
        parts.append(("For large ", setting.large))
        parts.append((", uniformly in ", joined(others), ".") if others else ".")
    elif others:
        bounded = "" if setting.large is None else ", since the assumptions bound the first"
        parts.append(("Uniformly in ", joined(others), f"; no limit is taken{bounded}."))
    else:
        parts.append("No symbol is tracked.")
    constants = [x for x in question.constants if x not in (*question.held, *setting.variables)]
    if constants:
        parts.append((" Constants: ", joined(constants), "."))
    if question.held:
        parts.append((" Held fixed, as papers do: ", joined(question.held), " (--vars tracks it)."))
    if setting.assume:
        parts.append((" Assuming ", when_of(setting.assume), "."))
    return Paragraph(Styled(tuple(parts), "quiet"))


def unknown_note(outcome: Outcome[Any], result: Inline = None) -> list[Block]:
    """What stopped the search, and the `result` that the suggested assumptions would give."""
    if outcome.reason is None:
        return []
    return [Paragraph((Styled("Unknown", "warn"), ": ", stopped(outcome, result)))]


def stopped(outcome: Outcome[Any], result: Inline = None) -> Inline:
    return (f"{outcome.reason}.", (" With that, ", result, ".") if result is not None else "")


def tightest(relations: Sequence[Relation]) -> list[Relation]:
    """Leave out δ < 1 where there is δ < 1/e."""

    def implies(strong: Relation, weak: Relation) -> bool:
        slack = (weak.right - weak.left) - (strong.right - strong.left)
        if slack == 0:
            return weak.op == "<=" and strong.op != "<="
        return weak.op != "==" and bool(slack.is_number) and constant_sign(slack) == 1

    return [weak for weak in relations if not any(implies(other, weak) for other in relations)]


def when_of(when: Iterable[Relation]) -> Inline:
    """The relations in a row: 1/2 < a < 1 as a chain."""
    pending = tightest(list(when))
    parts: list[Inline] = []
    while pending:
        first = pending.pop(0)
        links = (r for r in pending if r.left == first.right and "==" not in (r.op, first.op))
        second = next(links, None) if first.right.is_Symbol else None
        if second is None:
            parts.append(first)
        else:
            pending.remove(second)
            parts.append(
                (first.left, _SIGNS[first.op], first.right, _SIGNS[second.op], second.right)
            )
    return joined(parts) or "always"


def explained(
    evidence: DominanceProof | RefutingPath,
    left: Inline,
    right: Inline,
    sign: str = "≲",
    rules: bool = True,
) -> Tree:
    """A proof or a counterexample, in a few lines that could go into an appendix.

    `rules=False` leaves out the orders of the parts, for a claim whose converse has given them.
    """
    if isinstance(evidence, RefutingPath):
        return Tree(((left, " ≲ ", right, " fails: "), path_of(evidence), "."))
    lines = []
    for step in evidence.rewritings() if rules else ():
        why = (", as ", step.condition, ".") if step.condition else ", as"
        dropped = _dominances(step.dropped) if step.dropped else ()
        part = "the sum" if step.formula == evidence.left and sign == "≍" else step.formula
        lines.append(
            Tree((part if step.formula.is_Add else step.formula, " ≍ ", step.order, why), dropped)
        )
    lines += _dominances(evidence) or [Tree("What is left is the same on both sides.")]
    return Tree((left, f" {sign} ", right, ":"), tuple(lines))


def _dominances(proof: DominanceProof) -> tuple[Tree, ...]:
    found = (d for d in proof.dominances() if [upper for upper, _ in d.mean] != [d.term])
    return tuple(Tree((_dominated(d.term, d.mean), _since(d), ".")) for d in found)


def path_of(witness: RefutingPath) -> Inline:
    values = joined((symbol(name), " = ", value) for name, value in witness.others.items())
    path = ("as ", witness.parameter, " → ∞", (" with ", values) if values else "")
    if witness.ratio is None:
        return (path, ", the left side is positive and the right side is not")
    return (path, ", the ratio grows like ", witness.ratio)


def _dominated(term: sp.Expr, mean: tuple[tuple[sp.Expr, sp.Expr], ...]) -> Inline:
    if not mean:
        return (term, " is dominated in every case")
    if len(mean) == 1:
        return (term, " ≲ ", mean[0][0])
    weights = joined(_rounded(weight) for _, weight in mean)
    return (term, " ≲ ", joined((u for u, _ in mean), " + "), ", by AM–GM with weights ", weights)


def _rounded(weight: sp.Expr) -> sp.Expr:
    """Without the trace of the ε that bounds a logarithm by a power."""
    return weight.limit_denominator(10**6) if weight.is_Rational else weight


def _since(dominance: Dominance) -> Inline:
    reasons = "; ".join(dominance.reasons)
    return f", using: {reasons}" if reasons else ""
