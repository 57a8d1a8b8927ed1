"""A proof as JSON, with the checker's ruling on it."""

from dataclasses import dataclass
from typing import Any

from boundcalc.certifier.draft import Inference
from boundcalc.checker import FORMAT, TRUSTED, Ruling, check

_PHRASES = {
    "signs": "algebra, signs and ranges",
    "sum": "a sum of terms that are not negative",
    "cases": "cases",
    "substitution": "substitution",
    "mean value": "the mean value theorem",
    "concavity": "concavity",
    "intervals": "interval arithmetic",
}


@dataclass(frozen=True, eq=False)
class RuledProof:
    """`root` is the step that concludes what `typed` says."""

    typed: dict[str, Any] | None
    root: dict[str, Any]
    ruling: Ruling

    @classmethod
    def of(cls, typed: dict[str, Any], step: Inference) -> "RuledProof":
        root = {"format": FORMAT, **_as_json(step)}
        return cls(typed, root, check(typed, root))

    @classmethod
    def trusting(cls, typed: dict[str, Any] | None, claim: str, by: str, on: str) -> "RuledProof":
        step = {"claim": claim, "where": [], "by": by, "rule": TRUSTED, "data": {"on": on}}
        root = {"format": FORMAT, **step, "steps": []}
        return cls(typed, root, Ruling("partial", (root,)))


def _as_json(step: Inference) -> dict[str, Any]:
    data = dict(step.data)
    by = data.pop("by") if step.rule == TRUSTED else data.get("lemma") or _PHRASES[step.rule]
    return {
        "claim": str(step.claim),
        "where": list(map(str, step.where)),
        "by": by,
        "rule": step.rule,
        "data": data,
        "steps": list(map(_as_json, step.premises)),
    }
