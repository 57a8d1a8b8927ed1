"""`verify`: does each result follow from the results that it cites?"""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from boundcalc.api.answer import ANSWERED, FAILED, UNDECIDED, Answer
from boundcalc.api.evidence import as_text, proof_tree, witness_line, witness_to_dict
from boundcalc.api.public import public
from boundcalc.catalog import Catalog, Loadable, Result
from boundcalc.catalog import load as load_files
from boundcalc.catalog.formulas import as_result
from boundcalc.catalog.library import own_ids
from boundcalc.errors import BoundcalcError
from boundcalc.report.document import (
    Block,
    Document,
    Fields,
    Inline,
    Paragraph,
    Style,
    Styled,
    Tree,
    joined,
)
from boundcalc.timeout import DEFAULT_TIMEOUT, seconds_of, within
from boundcalc.verifier import Check, Finding, Verifier

_LEAST_READING = 2.0  # seconds for one entry, so that a short timeout still names the results
_SCOPE = "This checks the algebra between lemmas, not the probability inside them."
_SHOWN: dict[str, tuple[str, Style]] = {
    "proved": ("proved here", "good"),
    "conditional": ("on trust", "warn"),
    "cited": ("cited", "quiet"),
    "unsupported": ("unsupported", "bad"),
    "unknown": ("unknown", "warn"),
}
_KINDS = {"needs": "quantities", "sharpens": "sharper"}


class ResultOutcome(NamedTuple):
    """`status` is proved, cited, unsupported or unknown."""

    id: str
    status: str
    reason: str


@dataclass(frozen=True, repr=False)
class Verification(Answer):
    """`results` has an outcome for each result that was asked about."""

    _findings: tuple[Finding, ...]
    _strict: bool = False

    @property
    def results(self) -> tuple[ResultOutcome, ...]:
        return tuple(
            ResultOutcome(f.result.label, f.status, as_text(_reason(f))) for f in self._findings
        )

    @property
    def reason(self) -> str | None:
        """What stopped the search for the first result that is unknown, if one is."""
        return next((f"{r.id}: {r.reason}" for r in self.results if r.status == "unknown"), None)

    @property
    def unargued(self) -> tuple[str, ...]:
        """The results, asked about or rested on, that assert something and give no `argument`."""
        return tuple(f.result.label for f in (*self._findings, *self._below) if f.lacks_argument)

    @property
    def _below(self) -> tuple[Finding, ...]:
        return tuple(_beneath(self._findings, set(self._findings)))

    @property
    def exit_status(self) -> int:
        if any(map(_is_alarming, self._findings)):
            return FAILED
        is_open = any(f.status == "unknown" for f in self._findings)
        return UNDECIDED if is_open or (self._strict and self.unargued) else ANSWERED

    def _json(self) -> dict[str, Any]:
        """`results` are those asked about; `rests_on` are the others that those use."""
        return {
            "results": [_to_dict(finding) for finding in self._findings],
            "rests_on": [_to_dict(finding) for finding in self._below],
            "unargued": list(self.unargued),
            "scope": _SCOPE,
        }

    def _document(self, explain: bool) -> Document:
        forest = _Forest(explain, set(self._findings))
        trees = [forest.tree(f) for f in self._findings if f not in forest.shown]
        counts = Counter(map(_standing, self._findings))
        tally = joined(
            Styled(f"{counts[s]} {_SHOWN[s][0]}", _SHOWN[s][1]) for s in _SHOWN if counts[s]
        )
        blocks: list[Block] = [*trees, Paragraph((tally or "No results", ". ", _SCOPE))]
        notable = [
            f
            for f in self._findings
            if f.status in ("unsupported", "unknown") or _is_alarming(f) or f.suspect
        ]
        if notable and len(self._findings) > 1:
            blocks.append(Fields(tuple((f.result.label, _headline(f)) for f in notable)))
        if self._strict and self.unargued:
            lead = Styled("Assertions without an argument", "warn")
            fix = "Give each the key argument, with the reason why they hold."
            blocks.append(Paragraph((lead, f" are in {', '.join(self.unargued)}. {fix}")))
        return tuple(blocks)


def _standing(finding: Finding) -> str:
    """Its status, but "proved" only if no assertion lies beneath it."""
    is_conditional = finding.status == "proved" and finding.is_conditional
    return "conditional" if is_conditional else finding.status


def _beneath(findings: tuple[Finding, ...], seen: set[Finding]) -> Iterator[Finding]:
    for use in (use for finding in findings for use in finding.uses):
        if use not in seen:
            seen.add(use)
            yield use
            yield from _beneath((use,), seen)


def _is_alarming(finding: Finding) -> bool:
    """An erratum excuses an unsupported result, and is itself wrong if the result is proved."""
    return finding.status == ("unsupported" if finding.result.erratum is None else "proved")


def _headline(finding: Finding) -> Inline:
    if finding.result.erratum is not None and finding.status == "unsupported":
        return "unsupported, as its erratum expects"
    return (
        Styled(_SHOWN[_standing(finding)][0], "bad" if _is_alarming(finding) else "warn"),
        ": ",
        _reason(finding),
    )


def _reason(finding: Finding) -> Inline:
    result = finding.result
    if finding.status == "cited":
        return _citation(result)
    if finding.status == "proved":
        names = ", ".join(use.result.label for use in finding.uses)
        stale = ", so its erratum is wrong" * _is_alarming(finding)
        if finding.suspect:
            return ("follows only on trust that ", *finding.suspect.says, stale)
        return f"follows from {names or 'its derivation'}{_proviso(finding)}{stale}"
    wanted = "refuted" if finding.status == "unsupported" else "unknown"
    if fault := next((c for c in finding.faults if c.verdict.status == wanted), None):
        where = _where(fault)
        return (*fault.says, "; ", where) if where else fault.says
    names = ", ".join(use.result.label for use in finding.uses if use.status == finding.status)
    return f"rests on what is {finding.status}: {names}"


def _proviso(finding: Finding) -> str:
    asserting = (f.result.label for f in (finding, *_beneath((finding,), set())) if f.trusted)
    return f", given what is asserted in {', '.join(asserting)}" * finding.is_conditional


def _citation(result: Result) -> str:
    if result.origin == "model-derived":
        return "model-derived, not peer-reviewed"
    return f"taken from {result.source or 'its source'}"


def _where(check: Check) -> Inline:
    verdict = check.verdict
    return verdict.witness and witness_line(verdict.witness, verdict.undefined is not None)


def _to_dict(finding: Finding) -> dict[str, Any]:
    checks = [_check_to_dict(check) for check in finding.checks]
    witnesses = (check["witness"] for check in checks if "witness" in check)
    return {
        "id": finding.result.label,
        "status": finding.status,
        "reason": as_text(_reason(finding)),
        "witness": next(witnesses, None),
        "erratum": finding.result.erratum,
        "uses": [use.result.label for use in finding.uses],
        "trusted": [as_text(trust.says) for trust in finding.trusted],
        "argument": finding.result.argument,
        "conditional": finding.is_conditional,
        "checks": checks,
    }


def _check_to_dict(check: Check) -> dict[str, Any]:
    verdict = check.verdict
    return {
        **(check.order or {}),
        "check": check.kind,
        "status": verdict.status,
        "says": as_text(check.says),
        **({"certificate": verdict.proof.to_dict()} if verdict.proof else {}),
        **({"witness": witness_to_dict(verdict.witness)} if verdict.witness else {}),
    }


class _Forest:
    """Dependency trees in which a result is written out once, and later only named."""

    def __init__(self, explain: bool, asked: set[Finding]) -> None:
        self.shown: set[Finding] = set()
        self._explain, self._asked = explain, asked

    def tree(self, finding: Finding) -> Tree:
        result = finding.result
        line = (Styled(result.label, "strong"), "  ", Styled(*_SHOWN[_standing(finding)]))
        if finding in self.shown:
            return Tree((*line, Styled(", see above" * (finding.status != "cited"), "quiet")))
        self.shown.add(finding)
        note = _citation(result) if finding.status == "cited" else result.title
        children = [*self._notes(finding), *map(self.tree, finding.uses)]
        return Tree((*line, Styled(f": {note}" * bool(note), "quiet")), tuple(children))

    def _notes(self, finding: Finding) -> Iterator[Tree]:
        for check in finding.faults:
            refuted = check.verdict.status == "refuted"
            label = Styled("fails: ", "bad") if refuted else Styled("open: ", "warn")
            where = _where(check)
            yield Tree((label, *check.says), (Tree(where),) if where else ())
        if finding.result.erratum is not None:
            wrong = " (wrong: every check passes)" * _is_alarming(finding)
            yield Tree((Styled(f"erratum{wrong}: ", "warn"), finding.result.erratum))
        yield from self._passed(
            [c for c in finding.checks if c.verdict.status == "proved"], finding
        )
        yield from self._asserted(finding)

    def _asserted(self, finding: Finding) -> Iterator[Tree]:
        result = finding.result
        is_own = result.id is None or result.catalog.files
        label = Styled("you assert: " if is_own else "the catalog asserts: ", "warn")
        if finding.trusted and not (is_own or self._explain or finding in self._asked):
            # Listed in full, these would bury the user's own.
            command = Styled(f"boundcalc verify {result.label}", "code")
            yield Tree((Styled("asserted in the catalog: ", "warn"), "see ", command))
            return
        for trust in finding.trusted:
            yield Tree((label, *trust.says))
        if result.argument is not None:
            yield Tree((Styled("argument: ", "quiet"), result.argument))

    def _passed(self, checks: list[Check], finding: Finding) -> Iterator[Tree]:
        label = Styled("checked: ", "quiet")
        for check in checks:
            proof = check.verdict.proof
            if self._explain or check.kind == "minimize":
                steps = (proof_tree(proof),) if proof and proof.steps else ()
                yield Tree((label, *check.says), steps)
        left_out = {"minimize", *(check.kind for check in finding.faults)}
        kinds = dict.fromkeys(_KINDS.get(c.kind, c.kind) for c in checks if c.kind not in left_out)
        if kinds and not self._explain and finding.result.derivation is not None:
            yield Tree((label, ", ".join(kinds)))


@public("results", whole=False)
def verify(
    *targets: "str | os.PathLike[str] | Result | Catalog",
    strict: bool = False,
    load: Loadable = (),
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Verification:
    """Check results against their derivations: ids, results, or all those of a theorem file.

    With no target it checks the loaded files, or else the catalog. Each result has `timeout`
    seconds. This checks the algebra between lemmas, not the probability inside them. With `strict`,
    the exit status is 3 if a result, or one that it rests on, asserts something with no `argument`.

    >>> [(found.id, found.status) for found in verify("eqB5", "eqB5_printed", "lem2").results]
    [('eqB5', 'proved'), ('eqB5_printed', 'unsupported'), ('lem2', 'cited')]
    """
    reading = max(seconds_of(timeout), _LEAST_READING)
    loaded = load_files(load, reading)
    files: list[Any] = [target for target in targets if _is_file(target, loaded)]
    catalog = load_files([loaded, *files], reading) if files else loaded
    results = [x for t in targets for x in within(reading, partial(_results, t, files, catalog))]
    if not targets:
        results = [catalog[id_] for id_ in own_ids(catalog)]
    verifier = Verifier(timeout)
    return Verification(tuple(map(verifier.verify, dict.fromkeys(results))), strict)


def _is_file(target: object, catalog: Catalog) -> bool:
    if isinstance(target, str):
        is_path = target.lower().endswith(".toml") or os.path.exists(target)
        return target not in catalog and (is_path or os.path.isdir(os.path.dirname(target)))
    return isinstance(target, os.PathLike | Catalog)


def _results(target: Any, files: list[Any], catalog: Catalog) -> list[Result]:
    if isinstance(target, Catalog):
        return [(catalog if target.files else target)[id_] for id_ in own_ids(target)]
    if any(target is file for file in files):
        path = os.path.realpath(os.path.expanduser(target))
        same = (ids for name, ids in catalog.files.items() if os.path.realpath(name) == path)
        return [catalog[id_] for id_ in next(same)]
    if isinstance(target, str) and target.replace(".", "").isidentifier():
        return [catalog[target]]
    result = as_result(target, catalog) if isinstance(target, str | Result) else None
    if result is None or (result.id is None and result.derivation is None):
        raise BoundcalcError(
            f"There is nothing to verify in {target!r}. Give ids or theorem files; for an "
            "inequality, use prove."
        )
    return [result]
