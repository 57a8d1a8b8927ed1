"""What a formula does for all large t, certified by expansions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import sympy as sp
from mpmath.libmp import finf, from_int

from boundcalc.enclose.arithmetic import Arithmetic, Undefined
from boundcalc.enclose.program import Program
from boundcalc.errors import Undecided
from boundcalc.expr.enclosure import PRECISION
from boundcalc.expr.expansions.arithmetic import Expansions
from boundcalc.expr.expansions.scale import NoExpansion, Window
from boundcalc.expr.expansions.series import Series, relative_range
from boundcalc.expr.program import compile_formula
from boundcalc.expr.structure import JUMPS, parts
from boundcalc.numerics.claim import SignCondition

LARGEST_BITS = 13_000  # About 3,900 digits: Python refuses to print many more.

# Windows [2^bits, ∞) with the order of Taylor's formula on each: cheap ones first.
_ATTEMPTS = ((2, 1), (4, 1), (6, 2), (12, 3), (32, 4), (128, 2), (512, 6), (2000, 2), (12_000, 2))
_LARGEST_PERIOD = 64


@dataclass(frozen=True)
class Tail:
    """From `start` on the claim always `holds`, or never does. None: beyond the largest start."""

    holds: bool
    start: int | None
    order: int = 1


def expand(program: Program, name: str, window: Window, order: int, whole: bool) -> Series:
    kind = Expansions(window, order, whole)
    if program.has_binding:
        from boundcalc.expr.expansions.sums import SumExpansions

        kind = SumExpansions(window, order, whole)
    return kind.settled(program.run(kind, {name: kind.variable()}))


def tail(
    claim: SignCondition, x: sp.Symbol, path: sp.Expr, whole: bool, locate: bool = True
) -> Tail:
    """Settle `claim` at x = path(t) for all large t, which with `whole` are integers.

    Without `locate`, no start is sought for a claim that fails.
    """
    program = claim.along(x, path)
    obstacle = "its leading terms cancel or oscillate"
    verdict = None
    for bits, order in _ATTEMPTS:
        try:
            series = expand(program, x.name, _window(bits), order, whole)
        except NoExpansion as error:
            obstacle = str(error)
            continue
        except Undefined:
            return Tail(False, _undefined_from(program, x) if locate else None)
        lead = series[0][1].sign if series else 0
        verdict = verdict if lead is None else claim.verdict(lead, lead)
        if verdict is False and not locate:
            return Tail(False, None)
        found = _first_window(claim, series, bits, LARGEST_BITS if lead is not None else bits)
        if found is not None:
            return Tail(found[0], 1 << found[1], order)
    if verdict is None:
        if claim.slack.has(sp.oo):
            obstacle = f"keep {x} by assumptions to a bounded range, on which each series converges"
        raise Undecided(f"the inequality could not be settled for large {x}: {obstacle}")
    return Tail(verdict, None)


def limit(expr: sp.Expr, x: sp.Symbol, path: sp.Expr, whole: bool) -> sp.Expr:
    """The exact limit of `expr` at x = path(t) as t → ∞; it may be ±oo."""
    program = compile_formula(expr).after(compile_formula(path))
    for bits, order in _ATTEMPTS:
        try:
            series = expand(program, x.name, _window(bits), order, whole)
        except NoExpansion:
            continue
        if not series or series[0][0].growth < 0:
            return sp.S.Zero
        scale, lead = series[0]
        if scale.growth > 0 and lead.sign:
            return lead.sign * sp.oo
        if scale.growth == 0 and lead.fixed:
            return lead.formula()
    raise Undecided(f"the limit of the bound at an end of the range of {x} could not be found")


def integer_tail(claim: SignCondition, n: sp.Symbol, locate: bool = False) -> Tail:
    """Settle `claim` for large integers. Without `locate`, failing means infinitely often."""
    try:
        return tail(claim, n, n, True, locate)
    except Undecided:
        found = _by_residues(claim, n) or _along_jumps(claim, n)
        if found is None:
            raise
        return found


def _undefined_from(program: Program, x: sp.Symbol) -> int | None:
    for bits, _ in _ATTEMPTS:
        try:
            program.run(Arithmetic(PRECISION), {x.name: (from_int(1 << bits), finf)})
        except Undefined:
            return 1 << bits
    return None


def _window(bits: int) -> Window:
    return Window(Fraction(1 << bits), None, PRECISION)


def _first_window(
    claim: SignCondition, series: Series, low: int, high: int
) -> tuple[bool, int] | None:
    """The verdict, and roughly the least k from `low` to `high` that certifies it beyond 2^k."""

    def verdict(bits: int) -> bool | None:
        try:
            return claim.verdict(*relative_range(series, _window(bits))[1:])
        except NoExpansion:
            return None

    failed, bits = low - 1, low
    while (found := verdict(bits)) is None:
        if bits >= high:
            return None
        failed, bits = bits, min(4 * bits, high)
    while bits - failed > 1:
        middle = (failed + bits) // 2
        failed, bits = (middle, bits) if verdict(middle) is None else (failed, middle)
    return found, bits


def _stepped(claim: SignCondition) -> list[sp.Expr]:
    return [step.args[0] for step in parts(claim.slack) if step.func in JUMPS]


def _by_residues(claim: SignCondition, n: sp.Symbol) -> Tail | None:
    """Split by residue classes, along which a floor such as ⌊n/2⌋ has no jumps."""
    numbers = [term.as_coeff_Mul()[0] for arg in _stepped(claim) for term in sp.Add.make_args(arg)]
    period = math.lcm(*(int(number.q) for number in numbers))
    if not 1 < period <= _LARGEST_PERIOD:
        return None
    start = 0
    for residue in range(period):
        try:
            found = tail(claim, n, period * n + residue, True, locate=False)
        except Undecided:
            return None
        if not found.holds or found.start is None:
            return Tail(False, None) if not found.holds else None
        start = max(start, period * (found.start + 1))
    return Tail(True, start)


def _along_jumps(claim: SignCondition, n: sp.Symbol) -> Tail | None:
    """Look for a sequence of integers beside the jumps on which the claim fails for ever."""
    for path in _jump_paths(claim, n):
        try:
            if not tail(claim, n, path, True, locate=False).holds:
                return Tail(False, None)
        except Undecided:
            continue
    return None


def _jump_paths(claim: SignCondition, n: sp.Symbol) -> Iterator[sp.Expr]:
    """b^t for each logarithm to a base b, t^q for each q-th root, and their neighbours."""
    powers = [power for arg in _stepped(claim) for power in arg.atoms(sp.Pow)]
    bases = {p.base.args[0] for p in powers if p.exp == -1 and p.base.func is sp.log}
    roots = {p.exp.q for p in powers if p.has(n) and p.exp.is_Rational and p.exp.q > 1}
    centres = [b**n for b in sorted(b for b in bases if b.is_Integer)]
    for centre in centres + [n**q for q in sorted(roots)]:
        for shift in (0, 1, 2, -1):
            yield centre + shift
