"""Sums over dyadic blocks, of a minimum of powers and logarithms of the index.

A block at t holds a *mass* of about t·f(t). If that is a power of t, the masses make a geometric
series, and the largest is its order. If it is flat, the blocks count alike.
"""

import sympy as sp

from boundcalc.expr import build
from boundcalc.expr.relation import ZERO
from boundcalc.orders.forms.monomials import ONE, UNIT, Atom, Log, Mono, Term, single
from boundcalc.orders.setting import Stuck
from boundcalc.orders.sums.spans import IndexRange, leaves, plain, smallest, written_mono
from boundcalc.syntax import to_text


def over_blocks(span: IndexRange, masses: Term, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The total of the least of the masses, over the blocks that meet a range. It may be ∞.

    By Helly's theorem on a line, the peak of a minimum of rising and falling masses is the least
    of the rising ones at the top, the falling ones at the bottom, and the crossings.
    """
    trends = [trend(span, mono) for mono in masses]
    rising, flat, falling = (
        [mono for mono, own in zip(masses, trends, strict=True) if own == way] for way in (1, 0, -1)
    )
    bounds = [span.at(mono, high) for mono in rising if high is not sp.oo]
    bounds += [span.at(mono, low) for mono in falling if low != 0]
    bounds += [span.at(up, crossing(span, up / down)) for up in rising for down in falling]
    if len({_logs(span.index, mono) for mono in flat}) > 1:
        raise _no_rule(span, flat[0])
    for mono in flat:
        start = build.maximum(low, *(crossing(span, up / mono) for up in rising))
        end = smallest(high, *(crossing(span, mono / down) for down in falling))
        bounds.append(_flat(span, mono, plain(span.region, start), plain(span.region, end)))
    return smallest(*bounds)


def trend(span: IndexRange, mono: Mono) -> int:
    """The sign of the exponent of the index. Only logarithms may hold the index besides."""
    t = span.index
    if any(leaf != t and t in leaf.free_symbols for leaf in leaves(single(mono))):
        raise _no_rule(span, mono)
    return span.region.cell.sign(mono[t])


def crossing(span: IndexRange, mono: Mono) -> sp.Expr:
    """The order of the index at which a monomial that is not flat passes 1."""
    t, region = span.index, span.region
    logs, root = _logs(t, mono), -1 / mono[t]
    x = written_mono((mono / logs).without(t) ** root)
    if logs:
        x *= span.at(logs**root, x)
        if not region.same(region.form(span.at(mono, x)), ONE):
            raise Stuck(f"the {to_text(t)} at which {to_text(written_mono(mono))} is 1 has no rule")
    return x


def _logs(t: sp.Symbol, mono: Mono) -> Mono:
    return Mono({a: e for a, e in mono.powers.items() if a != t and t in a.free_symbols})


def _every_log(t: sp.Symbol, mono: Mono) -> list[Log]:
    """The logarithms that hold the index, at any depth."""
    return [x for log in _logs(t, mono) for x in (log, *_every_log(t, log.mono))]


def _flat(span: IndexRange, mono: Mono, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    t, region, logs = span.index, span.region, _logs(span.index, mono)
    is_endless = low == 0 or high is sp.oo
    blocks = sp.oo if is_endless else sp.log(sp.E + high / low)
    if not logs:
        return sp.oo if is_endless else written_mono(mono) * blocks
    if all(region.cell.is_positive(e) for e in logs.powers.values()):
        if is_endless:
            return sp.oo
        # A logarithm of something large is affine in log t, so half the blocks have its order.
        if all(_is_large(span, log.mono, low, high) for log in _every_log(t, mono)):
            return span.at(mono, sp.sqrt(low * high)) * blocks
    # With u the innermost logarithm, dt/t is du.
    inner = _innermost(t, logs)
    turn = trend(span, inner.mono)
    if not turn or _logs(t, inner.mono) or not _is_large(span, inner.mono, low, high):
        raise _no_rule(span, mono)
    if (moved := _renamed(mono, inner, t)) is None:
        raise _no_rule(span, mono)
    start, end = (
        sp.oo if x in (ZERO, sp.oo) else span.at(Mono.of(inner), x) for x in (low, high)[::turn]
    )
    found = over_blocks(span, (moved * Mono.of(t),), start, end)
    return found if is_endless or found is sp.oo else found * blocks / (start + end)


def _is_large(span: IndexRange, mono: Mono, low: sp.Expr, high: sp.Expr) -> bool:
    """Whether a monomial is at least of the order 1 between two limits."""
    region, turn = span.region, trend(span, mono)
    least = [low, high] if turn == 0 else [low if turn > 0 else high]
    return all(
        x not in (ZERO, sp.oo) and region.surely_below(ONE, region.form(span.at(mono, x)))
        for x in least
    )


def _innermost(t: sp.Symbol, logs: Mono) -> Log:
    first: Log = next(iter(logs))
    return first if t in first.mono.powers else _innermost(t, _logs(t, first.mono))


def _renamed(mono: Mono, log: Log, t: sp.Symbol) -> Mono | None:
    """With t in the place of one of its logarithms. None if t occurs elsewhere."""
    found = UNIT
    for atom, exponent in mono.powers.items():
        new: Atom = t if atom == log else atom
        if atom != log and t in atom.free_symbols:
            if atom == t or (inner := _renamed(atom.mono, log, t)) is None:
                return None
            new = Log(inner)
        found *= Mono({new: exponent})
    return found


def _no_rule(span: IndexRange, mono: Mono) -> Stuck:
    shown = to_text(written_mono(mono / Mono.of(span.index)))
    return Stuck(f"no rule adds up terms like {shown} over {to_text(span.index)}")
