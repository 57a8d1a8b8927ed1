"""`verify`: does each result follow from the results that it cites?"""

import os
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from boundcalc.api.answer import ANSWERED, FAILED, UNDECIDED, Answer, public
from boundcalc.api.inputs import Loadable
from boundcalc.catalog import Catalog, Result
from boundcalc.catalog import load as load_files
from boundcalc.catalog.formulas import as_result
from boundcalc.catalog.library import own_ids
from boundcalc.errors import BoundcalcError
from boundcalc.report.document import Document
from boundcalc.timeout import DEFAULT_TIMEOUT, seconds_of, within
from boundcalc.verifier import Finding, Verifier
from boundcalc.views.verify import (
    is_failure,
    reason_text,
    unargued,
    verification_document,
    verification_json,
)

_LEAST_READING = 2.0  # seconds for one entry, so that a short timeout still names the results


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
            ResultOutcome(f.result.label, f.status, reason_text(f)) for f in self._findings
        )

    @property
    def reason(self) -> str | None:
        """What stopped the search for the first result that is unknown, if one is."""
        return next((f"{r.id}: {r.reason}" for r in self.results if r.status == "unknown"), None)

    @property
    def unargued(self) -> tuple[str, ...]:
        """The results, asked about or rested on, that assert something and give no `argument`."""
        return unargued(self._findings)

    @property
    def exit_status(self) -> int:
        if any(map(is_failure, self._findings)):
            return FAILED
        is_open = any(f.status == "unknown" for f in self._findings)
        return UNDECIDED if is_open or (self._strict and self.unargued) else ANSWERED

    def _json(self) -> dict[str, Any]:
        return verification_json(self._findings)

    def _document(self, explain: bool) -> Document:
        return verification_document(self._findings, self._strict, explain)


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
