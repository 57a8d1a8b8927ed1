"""A short formula for an order, by local search. Every edit is proved to keep the order."""

import itertools
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial

import sympy as sp

from boundcalc.expr import minimum
from boundcalc.orders.forms.certificate import atoms_in
from boundcalc.orders.forms.monomials import (
    Form,
    Log,
    Mono,
    length,
    monos,
    only,
    sieved,
    single,
    times,
)
from boundcalc.orders.rules import logarithms
from boundcalc.orders.rules.display import express, express_mono
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.setting import Split, Stuck
from boundcalc.syntax import to_python

# A plain sum of terms reads best, so another spelling must be this much shorter to replace it.
_WORTH_REGROUPING = 0.8
_MOST_MONOMIALS_EDITED = 16
_MOST_TERMS_GROUPED = 8


def shortest(
    region: AsymptoticRegion, form: Form, source: sp.Expr | None = None, split: bool = True
) -> sp.Expr:
    """A short formula of this order. `source` has that order too, and its grouping may be kept."""
    form = reduced(region, form, split)
    best = express(region, form)
    if len(monos(form)) < 2:
        return best
    enough = _WORTH_REGROUPING * written_length(best)
    spellings = [_grouped(region, form)]
    if source is not None and len(monos(form)) > min(2, len(form)):
        spellings.append(_trimmed(region, source))
    for spelling in sorted(spellings, key=written_length):
        with suppress(Stuck, Split):
            if written_length(spelling) <= enough and region.same(region.form(spelling), form):
                return spelling
    return best


@lru_cache(maxsize=4096)
def written_length(expr: sp.Expr) -> int:
    return len(re.findall(r"\w+|[-+/,]", to_python(expr)))


def reduced(region: AsymptoticRegion, form: Form, split: bool = False) -> Form:
    """`form` pruned, and then edited for as long as a shorter form has the same order."""
    form = region.pruned(form, split)
    if len(monos(form)) > _MOST_MONOMIALS_EDITED:
        return form
    simpler = next((edit for edit in _edits(region, form) if region.same(edit, form)), None)
    return form if simpler is None else reduced(region, simpler, split)


def without_logs(region: AsymptoticRegion, form: Form) -> tuple[Form, list[sp.Expr]]:
    """The Õ of an order, and the logarithms that it hides."""

    def hidden(mono: Mono) -> list[object]:
        # A logarithm that may be near zero is no small factor when it divides.
        return [
            atom
            for atom, exponent in mono.powers.items()
            if isinstance(atom, Log)
            or (isinstance(atom, sp.log) and region.cell.is_positive(exponent))
            if not is_steep(express_mono(region, Mono.of(atom)))
        ]

    def is_steep(log: sp.Expr) -> bool:
        """Whether this is the logarithm of an exponential, which grows like a power."""
        return any(not region.is_constant(part.exp) for part in log.atoms(sp.Pow, sp.exp))

    logs = dict.fromkeys(atom for mono in monos(form) for atom in hidden(mono))
    rest = tuple(tuple(mono.without(*hidden(mono)) for mono in term) for term in form)
    return rest, [express_mono(region, Mono.of(atom)) for atom in logs]


def _edits(region: AsymptoticRegion, form: Form) -> Iterator[Form]:
    """Shorter forms, which may or may not have the same order."""
    for i, term in enumerate(form):
        others = form[:i] + form[i + 1 :]
        for mono in term if len(term) > 1 and others else ():
            yield (*others, tuple(m for m in term if m is not mono))
        for mono in term:
            rest = tuple(m for m in term if m is not mono)
            for edit in _mono_edits(
                region, mono, alone=not others and not rest, in_minimum=bool(rest)
            ):
                yield (*others, *(rest + part for part in edit))
    for a, b in itertools.combinations(form, 2):
        if len(a) == len(b) == 1 and (merged := _merged_logs(region, a[0], b[0])):
            yield (*(term for term in form if term not in (a, b)), *merged)
        for pair in itertools.product(a, b) if min(len(a), len(b)) > 1 else ():
            yield (*(term for term in form if term not in (a, b)), tuple(dict.fromkeys(pair)))


def _mono_edits(
    region: AsymptoticRegion, mono: Mono, alone: bool, in_minimum: bool
) -> Iterator[Form]:
    tied = [atom for atom in mono if atom in atoms_in(region.facts)]
    if len(tied) > 1:
        yield single(mono.without(*tied))
    for atom, exponent in mono.powers.items():
        rest = single(mono.without(atom))
        if in_minimum or (atom in tied and atom != region.setting.large):
            yield rest
        if alone:
            continue
        if isinstance(atom, Log) and not in_minimum:
            yield rest
        if isinstance(atom, Log):
            for factor in atom.mono if len(atom.mono) > 1 else ():
                smaller = only(logarithms.log_of(region, single(atom.mono.without(factor))))
                if smaller is not None:
                    yield times(rest, single(smaller**exponent))
        for part in monos(region.lookalikes.get(atom, ())):
            edit = mono.without(atom) * part**exponent
            if length(edit) < length(mono) or not any(a in region.definitions for a in part):
                yield single(edit)
            elif in_minimum:
                yield single(edit.without(*(a for a in part if a in region.definitions)))


def _merged_logs(region: AsymptoticRegion, a: Mono, b: Mono) -> Form | None:
    """log A + log B as log(AB)."""
    ratio = a / b
    if len(ratio) != 2 or not all(isinstance(atom, Log) for atom in ratio):
        return None
    first, second = ratio
    if ratio[first] != -ratio[second] or not region.cell.is_positive(a[first] + b[first]):
        return None
    merged = only(logarithms.log_of(region, single(first.mono * second.mono)))
    exponent = a[first] + b[first]
    return None if merged is None else single(a.without(first, second) * merged**exponent)


def _grouped(region: AsymptoticRegion, form: Form) -> sp.Expr:
    """The terms, gathered into groups for as long as that saves writing."""

    @cache
    def cost(group: Form) -> int:
        return written_length(_factored(region, group))

    groups: list[Form] = [(term,) for term in form]
    while 1 < len(groups) <= _MOST_TERMS_GROUPED:
        pairs = itertools.combinations(groups, 2)
        a, b = min(pairs, key=lambda p: cost(p[0] + p[1]) - cost(p[0]) - cost(p[1]))
        if cost(a + b) >= cost(a) + cost(b):
            break
        groups = [a + b, *(group for group in groups if group not in (a, b))]
    options = [sp.Add(*(_factored(region, group) for group in groups)), _factored(region, form)]
    return min(options, key=written_length)


def _factored(region: AsymptoticRegion, form: Form) -> sp.Expr:
    """The common factor of the terms, times the sum of the rest, under a shared root if any."""
    first, *others = monos(form)
    shared = Mono({a: e for a, e in first.powers.items() if all(m[a] == e for m in others)})
    rest = times(form, single(shared**-1))
    exponents = [e for mono in monos(rest) for e in mono.powers.values()]
    root = (
        max(1, math.lcm(*(e.q for e in exponents))) if all(e.is_Rational for e in exponents) else 1
    )
    if any(abs(e * root) != 1 for e in exponents):
        root = 1
    inner = express(region, tuple(tuple(mono**root for mono in term) for term in rest))
    return express_mono(region, shared) * inner ** sp.Rational(1, root)


def _trimmed(region: AsymptoticRegion, expr: sp.Expr) -> sp.Expr:
    """`expr` in its own shape, with each part replaced by a short formula of its order."""
    form = region.signed(expr).form
    if len(monos(form)) < 2:
        return express(region, form)
    options = [express(region, reduced(region, form))]
    if all(region.sign(arg) == 1 for arg in expr.args[: 1 if expr.is_Pow else None]):
        if expr.is_Pow and region.is_constant(expr.exp):
            options.append(_trimmed(region, expr.base) ** expr.exp)
        elif expr.func in (sp.Mul, sp.Min):
            parts = (_trimmed(region, arg) for arg in expr.args)
            options.append(sp.Mul(*parts) if expr.is_Mul else minimum(*parts))
        elif expr.func in (sp.Add, sp.Max):
            leading = _leading(region, sieved(list(expr.args), partial(_leading, region)))
            options.append(sp.Add(*(_trimmed(region, term) for term in leading)))
    return min(options, key=written_length)


def _leading(region: AsymptoticRegion, terms: list[sp.Expr]) -> list[sp.Expr]:
    """The terms that the others do not dominate."""
    kept = list(terms)
    for term in terms:
        others = tuple(t for other in kept if other is not term for t in region.form(other))
        if region.surely_below(region.form(term), others):
            kept.remove(term)
    return kept
