"""How the order of a logarithm is tied to the order of its argument."""

from collections.abc import Iterable
from functools import lru_cache

from boundcalc.orders.forms.certificate import Fact, Inequality
from boundcalc.orders.forms.monomials import Log, Mono


def logarithm_facts(logs: Iterable[Log]) -> list[Fact]:
    logs = list(logs)
    own = [fact for log in logs for fact in _own_facts(log)]
    return own + [_pair_fact(a, b) for a in logs for b in logs if a is not b]


@lru_cache(maxsize=4096)
def _own_facts(log: Log) -> tuple[Fact, Fact]:
    size, argument = Mono.of(log), log.mono
    unbounded = (
        Inequality(argument, strict=True),
        Inequality(size, strict=True),
        Inequality(size**-1, small=argument),
    )
    bounded = (Inequality(argument**-1), Inequality(size**-1))
    return (
        Fact(((Inequality(size),),), "a logarithm is at least 1"),
        Fact((unbounded, bounded), "a logarithm grows with its argument, below every power"),
    )


@lru_cache(maxsize=4096)
def _pair_fact(a: Log, b: Log) -> Fact:
    """If log A outgrows log B, then A outgrows every power of B."""
    ratio = Mono.of(a) / Mono.of(b)
    outgrows = (Inequality(ratio, strict=True), Inequality(b.mono**-1, small=a.mono))
    return Fact(((Inequality(ratio**-1),), outgrows), "B ≲ A^C gives log B ≲ log A")
