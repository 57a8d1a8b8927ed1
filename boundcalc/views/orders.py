"""Rates and claims up to a constant, and what all views of orders share."""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy as sp

from boundcalc.catalog import Question
from boundcalc.expr import Relation, symbol
from boundcalc.expr.enclosure import constant_sign
from boundcalc.orders import OrderProof
from boundcalc.orders.cases import Case
from boundcalc.orders.evidence import (
    UPPER_BOUND,
    Dominance,
    DominanceProof,
    RefutingPath,
    Rewriting,
)
from boundcalc.orders.outcome import Outcome
from boundcalc.orders.rates import Order
from boundcalc.report.document import (
    BigO,
    Block,
    Document,
    Fields,
    Grid,
    Inline,
    Paragraph,
    Style,
    Styled,
    Tree,
    joined,
)
from boundcalc.syntax import to_latex, to_python
from boundcalc.views.question import python_of, question_rows

STATUS_STYLES: dict[str, Style] = {"proved": "good", "refuted": "bad", "unknown": "warn"}
_TRUSTED = "The rules for sums are trusted: the checker confirms only the comparisons of orders."
_SIGNS = {"<": " < ", "<=": " ≤ "}


def rate_json(question: Question, outcome: Outcome[Order], soft: bool) -> dict[str, Any]:
    def rate_of(order: Order | None) -> sp.Expr | None:
        return None if order is None else order.soft if soft else order.rate

    answers = [case.answer for case in outcome.cases]
    hidden = [log for order in answers if order and soft for log in order.hidden]
    rate = rate_of(outcome.sole)
    return {
        "status": "unknown" if outcome.reason else "proved",
        "formula": to_python(question.bounds[0].expr),
        "rate": python_of(rate),
        "latex": None if rate is None else to_latex(rate),
        "cases": [
            {
                **case_conditions(outcome, case),
                "rate": python_of(rate_of(case.answer)),
                **({"diverges": True} if case.answer and case.answer.diverges else {}),
                "certificate": case.answer and case.answer.upper.to_dict(),
            }
            for case in outcome.cases
        ],
        **({"diverges": True} if outcome.sole and outcome.sole.diverges else {}),
        **({"hidden": list(map(to_python, dict.fromkeys(hidden)))} if soft else {}),
        **setting_to_dict(question, outcome),
    }


def rate_document(
    question: Question, outcome: Outcome[Order], soft: bool, explain: bool
) -> Document:
    def shown(order: Order | None) -> Inline:
        if order is None:
            return "unknown"
        if order.diverges:
            return ("diverges to ", order.rate)
        if order.rate == 0:
            return order.rate
        if soft and order.hidden:
            return (BigO(order.soft, "soft"), ", hiding ", joined(order.hidden))
        return BigO.facing(question.originals[0].direction, order.rate)

    rows = question_rows(question)
    blocks: list[Block] = []
    if len(outcome.cases) > 1:
        cases = ((case_label(outcome, c), shown(c.answer)) for c in outcome.cases)
        blocks.append(Grid(("When", "Rate"), tuple(cases)))
    elif outcome.sole is not None:
        rows.append(("rate", shown(outcome.sole)))
    then = outcome.with_hints and ("the rate is ", shown(outcome.with_hints))
    blocks += unknown_note(outcome, then)
    for order in (case.answer for case in outcome.cases if explain and case.answer):
        blocks.append(explained(order.upper, "The bound", order.rate, "≍"))
    blocks += magnitudes_note(outcome) if explain else []
    return (Fields(tuple(rows)), *blocks, scope_note(question, outcome))


def order_proof_json(
    question: Question, outcome: Outcome[DominanceProof | RefutingPath]
) -> dict[str, Any]:
    proof = OrderProof(outcome.cases)
    claim = " <~ ".join(to_python(bound.expr) for bound in question.bounds)
    setting = setting_to_dict(question, outcome)
    parts = (proof.to_dict(), setting)
    first, last = parts if proof.status == "unknown" else parts[::-1]
    return {"status": proof.status, "claim": claim, **first, **last}


def order_proof_document(
    question: Question, outcome: Outcome[DominanceProof | RefutingPath], explain: bool
) -> Document:
    proof = OrderProof(outcome.cases)
    left, right = (bound.expr for bound in question.bounds)
    headline = Styled(f"{proof.status.capitalize()}: ", STATUS_STYLES[proof.status])
    blocks: list[Block] = [Paragraph((headline, left, " ≲ ", right))]
    case = proof.deciding
    if isinstance(case.answer, RefutingPath):
        when = (" for ", when_of(case.when)) if case.when else ""
        blocks.append(Paragraph(("It fails", when, ": ", path_of(case.answer), ".")))
        blocks += _summations(case.answer) if explain else ()
    elif case.answer is None:
        hinted = outcome.with_hints
        then = hinted and (
            "it is proved" if isinstance(hinted, DominanceProof) else "it is refuted"
        )
        blocks.append(Paragraph(stopped(outcome, then)))
    for each in outcome.cases if explain and proof.status == "proved" else ():
        blocks += [Paragraph(("When ", when_of(each.when), ":"))] if each.when else []
        blocks += [explained(each.answer, left, right)] if each.answer else []
    blocks += magnitudes_note(outcome) if explain and proof.status == "proved" else []
    return (*blocks, scope_note(question, outcome))


def case_label(outcome: Outcome[Any], case: Case[Any]) -> Inline:
    """The conditions of a case, and a warning if they leave the large variable no room."""
    bounded = (" (which bounds ", outcome.setting.large, ")")
    return (when_of(case.when), bounded if outcome.has_limit and not case.has_limit else "")


def case_conditions(outcome: Outcome[Any], case: Case[Any]) -> dict[str, Any]:
    bounded = {"large": None} if outcome.has_limit and not case.has_limit else {}
    bars = {"magnitudes": [x.name for x in case.negative]} if case.negative else {}
    return {"when": list(map(to_python, case.when)), **bounded, **bars}


def magnitudes_note(outcome: Outcome[Any]) -> list[Block]:
    negative = dict.fromkeys(x for case in outcome.cases for x in case.negative)
    return [
        Paragraph(("Where ", x, " is negative, the steps write ", x, " for its magnitude."))
        for x in negative
    ]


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
    """The relations without those that another implies, as δ < 1/e implies δ < 1."""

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
        fails = ((left, " ≲ ", right, " fails: "), path_of(evidence), ".")
        return Tree(fails, _summations(evidence) if rules else ())
    lines = list(_summations(evidence) if rules else ())
    for step in evidence.rewritings()[len(evidence.sums) :] if rules else ():
        why = (", as ", step.condition, ".") if step.condition else ", as"
        dropped = _dominances(step.dropped) if step.dropped else ()
        part = "the sum" if step.formula == evidence.left and sign == "≍" else step.formula
        lines.append(
            Tree((part if step.formula.is_Add else step.formula, " ≍ ", step.order, why), dropped)
        )
    same = [] if evidence.sums else [Tree("What is left is the same on both sides.")]
    lines += _dominances(evidence) or same
    return Tree((left, f" {sign} ", right, ":"), tuple(lines))


def _summations(evidence: DominanceProof | RefutingPath) -> tuple[Tree, ...]:
    def sign(step: Rewriting) -> str:
        return " ≲ " if step.rule == UPPER_BOUND else " = " if step.order.is_infinite else " ≍ "

    lines = [Tree((x.formula, sign(x), x.order, ", by ", x.condition, ".")) for x in evidence.sums]
    return (*lines, Tree(_TRUSTED)) if lines else ()


def _dominances(proof: DominanceProof) -> tuple[Tree, ...]:
    found = (d for d in proof.dominances() if [upper for upper, _ in d.mean] != [d.term])
    return tuple(Tree((_dominated(d.term, d.mean), _since(d), ".")) for d in found)


def path_of(witness: RefutingPath) -> Inline:
    values = joined((symbol(name), " = ", value) for name, value in witness.others.items())
    path = ("as ", witness.parameter, " → ∞", (" with ", values) if values else "")
    if witness.ratio is sp.oo:
        return "the left side diverges"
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
    """Round away the tiny ε that enters a weight when log(n) is bounded by n^ε."""
    return weight.limit_denominator(10**6) if weight.is_Rational else weight


def _since(dominance: Dominance) -> Inline:
    reasons = "; ".join(dominance.reasons)
    return f", using: {reasons}" if reasons else ""
