"""Choices of the parameters that may be best, also where they sit in a log or an exponential."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, maximum, minimum, substitute
from boundcalc.orders.forms.monomials import (
    ONE,
    Atom,
    Exp,
    Form,
    Log,
    Mono,
    atoms,
    greatest,
    inverse,
    least,
    monos,
    single,
    times,
)
from boundcalc.orders.rules import taylor
from boundcalc.orders.rules.display import express, express_mono, stays_above_one, upright
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.setting import Stuck
from boundcalc.orders.tuning.balance import BalanceProblem, Choice, Style, balanced

_ROUNDS = 4
_MOST_ALTERNATIVES = 8
_MOST_ORDERS = 6
# Multiples of the logarithm that an exponent is set to. A rising exponential may need a half.
_MULTIPLES = (sp.S.One, sp.Integer(2), sp.Rational(1, 2), sp.Integer(4), sp.Rational(1, 4))


def shared_out(
    region: AsymptoticRegion, limit: Relation, over: Sequence[sp.Symbol]
) -> list[Relation]:
    """A budget such as x + y ≤ n, as equal shares: x ≤ n/2 and y ≤ n/2."""
    terms = sp.Add.make_args(limit.left)
    spending = [term for term in terms if not term.free_symbols.isdisjoint(over)]
    if limit.op == "==" or len(spending) < 2 or not all(map(region.is_positive, terms)):
        return [limit]
    return [Relation(term, limit.op, limit.right / len(terms)) for term in spending]


def changes_of_variable(
    region: AsymptoticRegion, form: Form, over: Sequence[sp.Symbol]
) -> list[tuple[sp.Symbol, sp.Expr]]:
    """Formulas to put in for a parameter that turn an atom into a power: 2^J, α − 1 or log T."""
    changes = []
    for atom, x in itertools.product(atoms(form), over):
        if isinstance(atom, Exp) and atom.argument.has(x):
            scale, rest = atom.argument.as_independent(x, as_Add=False)
            base, exponent = rest.as_base_exp()
            if base == x and region.is_constant(exponent):
                changes.append((x, (sp.log(x) / scale) ** (1 / exponent)))
        elif isinstance(atom, sp.Add) and atom.has(x) and not (slope := atom.diff(x)).has(x):
            changes.append((x, (x - substitute(atom, {x.name: sp.S.Zero})) / slope))
        elif isinstance(atom, Log) and atom.mono == Mono.of(x) and x not in atoms(form):
            changes.append((x, sp.exp(x)))
    return list(dict.fromkeys(changes))


class Proposer:
    """`inner` has the parameters among its variables, and `outer` has only the other variables."""

    def __init__(
        self,
        inner: AsymptoticRegion,
        outer: AsymptoticRegion,
        over: Sequence[sp.Symbol],
        limits: list[Relation],
    ) -> None:
        self.inner, self.outer, self.over, self.limits = inner, outer, tuple(over), limits

    def choices(self, form: Form) -> Iterator[Choice]:
        """Proposals for minimising `form`, the likeliest first."""
        alternatives = self.alternatives(form)
        hard = [a for terms in alternatives for mono in terms for a in mono if self._is_hard(a)]
        margins = (1, 2) if any(isinstance(atom, sp.Add) for atom in hard) else (1,)
        styles: tuple[Style, ...] = ("apart", "falling", "rising") if hard else ("apart",)
        orders = list(itertools.islice(itertools.permutations(self.over), _MOST_ORDERS))
        for style, order, margin in itertools.product(styles, orders, margins):
            streams = [
                self._for_sum(BalanceProblem(terms, self.limits, [], margin), order, style)
                for terms in alternatives
            ]
            for found in itertools.zip_longest(*streams):
                choices = [choice for choice in found if choice is not None]
                # Where a minimum switches between its members, so does the best parameter.
                for extreme in (minimum, maximum) if len(choices) > 1 else ():
                    yield {name: extreme(*(c[name] for c in choices)) for name in choices[0]}
                yield from choices

    def alternatives(self, form: Form) -> list[list[Mono]]:
        """Sums of monomials, of which `form` is the least."""
        for atom in atoms(form):
            if self._is_hard(atom) and atom in self.inner.lookalikes and not atom.is_Add:
                form = self._replaced(form, atom, self.inner.lookalikes[atom])
        return [list(c) for c in itertools.islice(itertools.product(*form), _MOST_ALTERNATIVES)]

    def frozen(self, terms: list[Mono], guess: Choice | None) -> list[Mono]:
        """The terms with each log or difference of a parameter fixed at its value for `guess`."""
        form = greatest(*map(single, terms))
        for atom in atoms(form):
            if self._is_hard(atom):
                form = self._replaced(form, atom, self._value_of(atom, guess))
        return monos(form)

    def _is_hard(self, atom: Atom) -> bool:
        """Whether the atom holds a parameter without being one, as log x and 1 − x do."""
        return atom not in self.over and not atom.free_symbols.isdisjoint(self.over)

    def _replaced(self, form: Form, atom: Atom, value: Form) -> Form:
        def placed(mono: Mono) -> Form:
            if atom not in mono.powers:
                return single(mono)
            return times(single(mono.without(atom)), self.inner.power_of(value, mono[atom]))

        return self.inner.pruned(greatest(*(least(*map(placed, term)) for term in form)))

    def _value_of(self, atom: Atom, guess: Choice | None) -> Form:
        if guess is None or isinstance(atom, Exp):
            free = [t for t in getattr(atom, "args", ()) if t.free_symbols.isdisjoint(self.over)]
            return self.outer.signed(free[0]).form if isinstance(atom, sp.Add) and free else ONE
        if isinstance(atom, Log):
            atom = sp.log(sp.E + express_mono(self.inner, atom.mono))
        return self.outer.form(substitute(atom, guess))

    def _for_sum(
        self, problem: BalanceProblem, order: Sequence[sp.Symbol], style: Style
    ) -> Iterator[Choice]:
        steep = [t for t in problem.terms if any(self._is_steep(atom) for atom in t)]
        with suppress(Stuck, BoundcalcError):
            if steep:
                yield from self._with_exponentials(problem, steep, order, style)
            else:
                yield from reversed(self._iterated(problem, order, style))

    def _is_steep(self, atom: Atom) -> bool:
        """Whether the atom is an exponential of a parameter."""
        return isinstance(atom, Exp) and self._is_hard(atom)

    def _iterated(
        self, problem: BalanceProblem, order: Sequence[sp.Symbol], style: Style
    ) -> list[Choice]:
        """Fixed-point iteration: balance with the logs held fixed, substitute, and repeat."""
        found: list[Choice] = []
        seen: list[list[Mono]] = []
        with suppress(Stuck, BoundcalcError):
            for _ in range(_ROUNDS):
                terms = self.frozen(problem.terms, found[-1] if found else None)
                if terms in seen:
                    break
                seen.append(terms)
                solved = balanced(self.inner, problem._replace(terms=terms), order, style)
                if solved is None:
                    break
                found.append(solved[0])
        return found

    def _with_exponentials(
        self, problem: BalanceProblem, steep: list[Mono], order: Sequence[sp.Symbol], style: Style
    ) -> Iterator[Choice]:
        """B·exp(−u) is at most the other terms r once u ≥ log(B/r), which becomes a soft limit."""
        gentle = [term for term in problem.terms if term not in steep]
        exponents = list(map(self._exponent, steep))

        def solve(base: BalanceProblem, terms: list[Mono], levels: list[sp.Expr]) -> list[Choice]:
            wishes = [
                Relation(level, "<=", u) if sign < 0 else Relation(u, "<=", level)
                for (sign, u), level in zip(exponents, levels, strict=True)
            ]
            return self._iterated(base._replace(terms=terms, wishes=wishes), order, style)[-1:]

        ones = [sp.S.One] * len(steep)
        for base in [problem._replace(limits=[]), problem] if problem.limits else [problem]:
            for start in solve(base, gentle, ones) if gentle else ():
                rest = self._form_at(gentle, start)
                ratios = [
                    self._ratios(self._form_at([term], start), rest, sign)
                    for term, (sign, _) in zip(steep, exponents, strict=True)
                ]
                for multiple, chosen in itertools.product(_MULTIPLES, itertools.product(*ratios)):
                    yield from solve(problem, gentle, [self._log(x, multiple) for x in chosen])
            if base is not problem or not problem.limits:
                yield from solve(problem, problem.terms, ones)

    def _exponent(self, term: Mono) -> tuple[int, sp.Expr]:
        """The sign and the size of the exponent, to first order."""
        exact = sp.Add(*(e * a.argument for a, e in term.powers.items() if self._is_steep(a)))
        sign = self.inner.signed(exact).sign
        return sign, sign * taylor.leading_part(self.inner, exact)

    def _form_at(self, terms: list[Mono], choice: Choice) -> Form:
        plain = express(self.inner, greatest(*map(single, self.frozen(terms, choice))))
        return self.outer.form(substitute(plain, choice))

    def _ratios(self, factor: Form, rest: Form, sign: int) -> list[sp.Expr]:
        """How far an exponential must fall, or may rise, to meet the other terms."""
        ratio = times(factor, inverse(rest)) if sign < 0 else times(rest, inverse(factor))
        ratio = self.outer.pruned(ratio)
        options = [express(self.outer, form) for form in (*map(single, monos(ratio)), ratio)]
        return list(dict.fromkeys(options))[:4]

    def _log(self, x: sp.Expr, multiple: sp.Expr) -> sp.Expr:
        if not stays_above_one(self.outer, x):
            return sp.log(1 + x**multiple)
        return upright(self.outer, multiple * sp.log(x))
