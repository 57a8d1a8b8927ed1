"""The bound of an entry that rests on a recursion. That its quantity obeys it is taken on trust."""

from collections.abc import Iterator

from boundcalc.catalog import Result
from boundcalc.catalog.recursion_text import with_whole_start
from boundcalc.expr import Relation
from boundcalc.facts import Assumptions
from boundcalc.prover import Verdict, decide_checked
from boundcalc.recursions import EntryClaim
from boundcalc.recursions.decision import decide_entry
from boundcalc.verifier.findings import Check, Sentence, Trust, judged


def check_recursion(result: Result, region: Assumptions) -> Iterator[Check | Trust]:
    if (stated := result.recursion) is None:
        return
    recursion, entry = stated.model, stated.model.named(stated.at)
    step, start = recursion.relations()
    quantity = result.quantity or f"the quantity of {result.id}"
    obeys = (" for a nonnegative sequence with ", start, " and ", step, " for every whole ")
    onwards = Relation(recursion.first, "<=", recursion.index)
    yield Trust((f"{quantity} is at most ", entry, *obeys, onwards))
    whole = with_whole_start(with_whole_start(region, stated.at), recursion.first)
    for x in sorted(whole.integers - region.integers, key=str):
        yield Trust((x, " is whole, although it is not declared with integer = true"))
    reached = Relation(recursion.first, "<=", stated.at)
    fault = ("the assumptions do not give ", reached, ", so the sequence may have no entry ", entry)
    yield judged("assumptions", decide_checked(reached, whole), (reached,), fault)
    claim = Relation(entry, "<=", result.expr)
    if not result.explicit:
        yield Check("bound", ("a recursion needs a bound with constants",), Verdict("unknown"))
        return
    found = decide_entry(recursion, EntryClaim(stated.at, result.expr, whole, False, result.guards))
    holds: Sentence = ("the recursion gives ", claim)
    if found.status == "proved":
        for each in (x for proof in found.proofs for x in proof.obligations if x.verdict):
            where = (x for r in each.region.assume for x in (", ", r))
            says = (each.claim, *(" where ", *list(where)[1:]) * bool(each.region.assume))
            yield Check("induction", says, each.verdict or Verdict("proved"))
        trusts = dict.fromkeys(x for proof in found.proofs for x in proof.trusts)
        yield Check("bound", holds, unchecked=tuple(trusts))
        return
    witness = found.witness.as_witness(claim) if found.witness else None
    verdict = Verdict(found.status, witness=witness, reason=found.reason)
    yield judged("bound", verdict, holds, ("a sequence obeys the recursion and breaks ", claim))
