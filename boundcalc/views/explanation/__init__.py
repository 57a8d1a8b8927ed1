"""A certificate as a proof that one can read: numbered lines, each a statement with its reason.

`steps` reads the certificate as the checker did. `outline` makes sentences of the steps, with the
words of `reasons`, the citations of `grounds`, and the formulas of `phrasing` and `tidy`.
`binders` does the same for the steps on sums, products and integrals. The certificate may come from
any file, so none of its text is shown but what a trusted step rests on.
"""

from collections.abc import Mapping
from typing import Any

from boundcalc.checker import TRUSTED
from boundcalc.checker.binders.obligations import has_binders
from boundcalc.checker.binders.rules import BINDER_RULES
from boundcalc.checker.opaque.statement import is_opaque
from boundcalc.checker.polynomials import MOST_WORK, Ring
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import Rejected
from boundcalc.report.document import Block, Document, Inline, ProofLine, ProofText, joined, leaves
from boundcalc.views.certificates import by_domain, by_kind
from boundcalc.views.explanation.binders import BinderOutline
from boundcalc.views.explanation.grounds import Referral, Sentence, Sifter
from boundcalc.views.explanation.laws import LawLines
from boundcalc.views.explanation.outline import Outline
from boundcalc.views.explanation.phrasing import Phrasing, formula, listing
from boundcalc.views.explanation.reasons import for_trust
from boundcalc.views.explanation.steps import letters_of, read_step


def proof_blocks(typed: Mapping[str, Any] | None, root: Mapping[str, Any]) -> Document:
    """As `proof_text`. A proof by laws is followed by those steps of algebra that are not plain."""
    if typed is None or not is_opaque(typed):
        return (proof_text(typed, root),)
    found = LawLines(typed, root)
    blocks: list[Block] = [ProofText(_opening(by_kind(found.statement)), tuple(found.lines))]
    for number, statement, proof in found.algebra:
        if proof["rule"] not in ("signs", "sum") or proof["steps"]:
            lines = proof_text(statement, proof).lines
            blocks += [ProofText(f"The algebra of ({number}) above.", lines)] if lines else []
    return tuple(blocks)


def proof_text(typed: Mapping[str, Any] | None, root: Mapping[str, Any]) -> ProofText:
    """The checker must have accepted `root` for `typed`, or `root` must be one trusted step."""
    if typed is None or (root["rule"] == TRUSTED and not root["steps"]):
        return ProofText(("The claim is taken on trust", for_trust(root.get("data")), "."), ())
    try:
        return _written(typed, root)
    except (Rejected, RecursionError):  # Past a limit on the size of formulas, or on the work.
        return ProofText("It is too large to write out. Its steps are in the JSON of prove.", ())


def _written(typed: Mapping[str, Any], root: Mapping[str, Any]) -> ProofText:
    statement = Proposition.read(typed, ring := Ring(3 * MOST_WORK))
    if has_binders(statement.claim, *statement.assume) or root["rule"] in BINDER_RULES:
        steps = BinderOutline(ring).assuming(statement.assume)
        return _text(statement, steps.sentences, [steps.establish(statement, root), *steps.trusted])
    step = read_step(root, statement.context(ring), statement)
    words = Phrasing(frozenset({*statement.domains, *typed["values"], *letters_of(step)}))
    outline = Outline(Sifter(statement, ring), words)
    for fact in statement.assume:
        outline.assume(fact)
    claim = words.fact(statement.claim) if typed["values"] else statement.claim
    last = outline.conclude(step, statement.claim, formula(*claim))
    return _text(statement, outline.sentences, [last, *outline.trusted])


def _text(statement: Proposition, sentences: list[Sentence], wanted: list[Sentence]) -> ProofText:
    """The sentences that are wanted, and those that they need."""
    needed = set(wanted)
    for sentence in reversed(sentences):
        needed.update(sentence.needs if sentence in needed else ())
    kept = (sentence for sentence in sentences if sentence in needed)
    numbers = {sentence: number for number, sentence in enumerate(kept, 1)}
    return ProofText(
        _opening(by_domain(statement.domains, statement.integers)),
        tuple(_line(each, numbers) for each in numbers),
    )


def _opening(groups: Mapping[str, list[str]]) -> Inline:
    clauses = [
        (listing(map(formula, names)), " are " if names[1:] else " is ", words)
        for words, names in groups.items()
        if names
    ]
    return ("Throughout, ", joined(clauses, "; "), ".") if clauses else ()


def _line(sentence: Sentence, numbers: Mapping[Sentence, int]) -> ProofLine:
    parts = (sentence.claim, sentence.reason, "" if sentence.reason is None else ".")
    content = tuple(_cited(x, numbers) if isinstance(x, Referral) else x for x, _ in leaves(parts))
    return ProofLine(numbers[sentence], content, sentence.depth)


def _cited(citation: Referral, numbering: Mapping[Sentence, int]) -> Inline:
    numbers = sorted({numbering[sentence] for sentence in citation.sentences})
    if len(numbers) > 3 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"({numbers[0]})–({numbers[-1]})"
    return listing(f"({number})" for number in numbers)
