"""The best order over some parameters.

A proposed choice is accepted only if it is feasible as written, and if its rate is also proved to
be a lower bound for every feasible choice.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import filterfalse, islice, product

import sympy as sp

from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, build, fresh_symbol, maximum, minimum, substitute
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.structure import is_whole
from boundcalc.facts import Assumptions, Contradiction
from boundcalc.facts.orthants import Orthant, orthants, signed
from boundcalc.orders.cases import Case, Rewrite, Subcase, by_cases
from boundcalc.orders.evidence import DominanceProof
from boundcalc.orders.feasibility import Room, has_room, room_of
from boundcalc.orders.forms.monomials import Form
from boundcalc.orders.paths.search import open_region
from boundcalc.orders.rates import derive, find_rate, prove_order
from boundcalc.orders.rules.assumptions import tightened
from boundcalc.orders.rules.display import upright
from boundcalc.orders.rules.ranges import range_of
from boundcalc.orders.rules.region import AsymptoticRegion
from boundcalc.orders.rules.shorten import shortest, written_length
from boundcalc.orders.setting import Empty, Setting, Split, Stuck
from boundcalc.orders.tuning.balance import Choice, remaining
from boundcalc.orders.tuning.optimal_ranges import OptimalRange, optimal_spans
from boundcalc.orders.tuning.proposals import Proposer, changes_of_variable, shared_out
from boundcalc.syntax import to_text

_MOST_PROPOSALS = 30


@dataclass(frozen=True)
class Tuned:
    """`argmin` gives `rate`, and nothing feasible does better. Without one, the infimum is 0."""

    rate: sp.Expr
    argmin: Mapping[str, sp.Expr] | None
    needs: tuple[Relation, ...]  # what the other symbols must meet for any choice to be feasible
    upper: DominanceProof
    lower: DominanceProof | None
    spans: tuple[OptimalRange, ...] = ()  # where more than one order of a parameter is best

    def rewritten(self, rewrite: Rewrite) -> "Tuned":
        return replace(
            self,
            rate=rewrite(self.rate),
            argmin=self.argmin and {name: rewrite(x) for name, x in self.argmin.items()},
            needs=tuple(Relation(rewrite(r.left), r.op, rewrite(r.right)) for r in self.needs),
            spans=tuple(
                OptimalRange(x, low and rewrite(low), high and rewrite(high))
                for x, low, high in self.spans
            ),
        )


def tune(expr: sp.Expr, over: Sequence[sp.Symbol], setting: Setting) -> list[Case[Tuned]]:
    """The best order of `expr` over the parameters, in each case of the constants."""
    if signed(over):
        return _over_signs(expr, over, setting)

    def tuner_in(scope: Subcase) -> Tuner:
        return Tuner(scope.pin(expr, limit=scope.setting.large not in over), over, scope.setting)

    def solve(scope: Subcase) -> Tuned:
        tuner = tuner_in(scope)
        best = tuner.best()
        return replace(best, spans=tuner.spans(best))

    def fits(tuned: Tuned, case: Case[Tuned]) -> bool:
        if case.answer is None or (tuned.argmin is None) != (case.answer.argmin is None):
            return False
        for scope in case.scopes:
            tuner = tuner_in(scope)
            choice = {name: scope.pin(value) for name, value in (tuned.argmin or {}).items()}
            needs = {scope.placed(relation) for relation in tuned.needs}
            if not needs >= set(tuner.needs):
                return False
            if choice and not tuner.gives(choice, scope.pin(tuned.rate)):
                return False
        return True

    # A span was proved for one part of a merged case only.
    return [
        replace(case, answer=replace(case.answer, spans=()))
        if case.answer and case.scopes[1:]
        else case
        for case in by_cases(setting, solve, fits, tuple(over), Tuned.rewritten)
    ]


@dataclass(frozen=True)
class _Rival:
    """The best with given signs of the parameters, which are feasible only within the `room`.

    The `cases` leave out the constants, and the signs of other symbols, at which they are not.
    """

    cases: list[Case[Tuned]]
    room: Room


def _over_signs(expr: sp.Expr, over: Sequence[sp.Symbol], setting: Setting) -> list[Case[Tuned]]:
    """Tune for each sign of the parameters, and take the signs that are never beaten."""
    setting = replace(setting, large=None) if setting.large in over else setting
    rivals: list[_Rival] = []
    for orthant in orthants(over):
        with suppress(Undefined, Contradiction):
            if cases := _in_orthant(expr, over, setting, orthant):
                rivals.append(_Rival(cases, room_of(over, setting, orthant)))
    if not rivals:
        raise Assumptions(setting.assume, setting.integers).contradiction()
    if stuck := [case for rival in rivals for case in rival.cases if case.answer is None]:
        return stuck[:1]
    rest = setting.without(*over)
    for own in sorted(rivals, key=lambda r: not all(c.answer and c.answer.argmin for c in r.cases)):
        if all(_is_never_beaten(own, other, rest) for other in rivals if other is not own):
            return own.cases
    names = ", ".join(map(to_text, signed(over)))
    return [Case((), None, Stuck(f"no one sign of {names} was shown to be best throughout"))]


def _is_never_beaten(own: _Rival, other: _Rival, setting: Setting) -> bool:
    there, pairs = setting.assuming(*other.room or ()), product(own.cases, other.cases)
    return has_room(own.room, there) and all(_is_as_good(*pair, there) for pair in pairs)


def _in_orthant(
    expr: sp.Expr, over: Sequence[sp.Symbol], setting: Setting, orthant: Orthant
) -> list[Case[Tuned]]:
    if (own := setting.on(orthant)) is None:
        return []
    expr, sizes = orthant.put(expr), orthant.symbols(over)
    # What the limits on a parameter that is 0 have become.
    needs = [r for r in own.assume if r not in setting.assume and r.free_symbols.isdisjoint(sizes)]
    if sizes:
        cases = tune(expr, sizes, own)
    else:
        cases = [
            Case(c.when, Tuned(x.rate, {}, (), x.upper, x.lower) if x else None, c.stuck, c.scopes)
            for c in find_rate(expr, own)
            for x in [c.answer]
        ]

    def with_signs(case: Case[Tuned]) -> Case[Tuned]:
        if (best := case.answer) is None:
            return replace(case, when=(*orthant.where, *case.when))
        sized = best.argmin
        argmin = {x.name: orthant.sign(x) * (sized or {}).get(x.name, sp.S.Zero) for x in over}
        spans = tuple(span for span in best.spans if not orthant.having(-1))
        best = replace(best, argmin=None if sized is None else argmin, spans=spans)
        return replace(case, answer=replace(best, needs=(*best.needs, *needs)))

    return list(map(with_signs, cases))


def _is_as_good(own: Case[Tuned], other: Case[Tuned], setting: Setting) -> bool:
    """Whether a choice is feasible wherever the other is, and has no greater order."""
    assert own.answer is not None and other.answer is not None
    if not set(own.answer.needs) <= set(other.answer.needs):
        return False
    try:
        both = setting.assuming(*own.when, *other.when, *other.answer.needs)
        return prove_order(own.answer.rate, other.answer.rate, both).status == "proved"
    except Contradiction:
        return True


class Tuner:
    """One problem, in one case of the constants."""

    def __init__(self, expr: sp.Expr, over: Sequence[sp.Symbol], setting: Setting) -> None:
        self.expr, self.over = expr, tuple(over)
        self.setting = setting = replace(setting, large=None) if setting.large in over else setting
        self.inner = open_region(setting)
        self.whole = [x for x in over if x in setting.integers]
        self.limits = [tightened(r, self.whole) for r in setting.assume if r.free_symbols & {*over}]
        self.limits += [Relation(sp.S.One, "<=", x) for x in self.whole]
        room = self.limits
        for x in over:
            room = remaining(self.inner, room, x)
        bare = replace(setting.without(*over), large=self.inner.setting.large)
        self.needs = tuple(dict.fromkeys(room))
        if self.needs:
            self.needs = tuple(filterfalse(AsymptoticRegion(bare).surely_holds, self.needs))
        self.outer = open_region(bare.assuming(*self.needs))
        shares = [part for limit in self.limits for part in shared_out(self.inner, limit, over)]
        self.proposer = Proposer(self.inner, self.outer, over, shares)

    def best(self) -> Tuned:
        found = self._attained()
        if found is None and self.inner.is_positive(self.expr):
            found = self._vanishing()
        if found is None:
            names = ", ".join(map(to_text, self.over))
            raise Stuck(f"no choice of {names} was found that could be proved best")
        return found

    def spans(self, best: Tuned) -> tuple[OptimalRange, ...]:
        def value_at(
            over: Sequence[sp.Symbol], choice: Choice
        ) -> tuple[AsymptoticRegion, Form | None]:
            partial = Tuner(self.expr, over, self.setting)
            return partial.outer, partial.value(choice)

        argmin = dict(best.argmin or {})
        return tuple(optimal_spans(self.proposer, self.expr, best.rate, argmin, value_at))

    def gives(self, choice: Choice, rate: sp.Expr) -> bool:
        """Whether the choice is feasible, gives this rate, and is best."""
        value = self.value(choice)
        best = self.inner.surely_below(self.inner.form(rate), self.inner.form(self.expr))
        return value is not None and best and self.outer.surely_below(value, self.outer.form(rate))

    def value(self, choice: Choice) -> Form | None:
        """The order of the bound at a choice, if that choice is known to be feasible."""
        try:
            if all(map(self.outer.is_positive, choice.values())) and not self.broken(choice):
                value = self.outer.form(substitute(self.expr, choice))
                return None if self._rounded(choice, value) is None else value
        except (Stuck, BoundcalcError):
            pass
        return None

    def _rounded(self, choice: Choice, value: Form) -> Choice | None:
        """The choice with its integers rounded up or down, still feasible and of this order.

        Rounding can break a limit, and changes the order if the integer stands in n^T.
        """
        free = [x for x in self.whole if not any(self._fixes(r, x) for r in self.limits)]
        loose = [x.name for x in free if not is_whole(choice[x.name], self.setting.integers)]
        for ways in product((build.ceiling, build.floor), repeat=len(loose)) if loose else ():
            with suppress(Stuck, Split, BoundcalcError):
                rounded = choice | {x: way(choice[x]) for x, way in zip(loose, ways, strict=True)}
                order = self.outer.form(substitute(self.expr, rounded))
                if self.outer.surely_below(order, value) and not self.broken(rounded):
                    return rounded
        return None if loose else choice

    def _fixes(self, limit: Relation, x: sp.Symbol) -> bool:
        """Whether an equation leaves x one value, which the assumptions then make whole."""
        if limit.op != "==" or limit.free_symbols & {*self.over} != {x}:
            return False
        line = build.linear(limit.right - limit.left, x)
        return line is not None and bool(build.sign(line[0]))

    def broken(self, choice: Choice) -> list[Relation]:
        """The limits that the choice is not known to meet."""
        return [relation for relation in self.limits if not self._meets(choice, relation)]

    def least_rate(self) -> sp.Expr | None:
        """The best rate alone, if some choice attains it."""
        found = self._best_proposal()
        return found and found[1]

    def _proposals(self) -> Iterator[Choice]:
        form = self.inner.form(self.expr)
        direct = islice(self.proposer.choices(form), _MOST_PROPOSALS)
        yield from islice(direct, 3)
        for x, value in changes_of_variable(self.inner, form, self.over):
            with suppress(Stuck, Empty, BoundcalcError):
                change = {x.name: value}
                limits = [Relation(sp.S.Zero, "<", x), *self.limits, *self.setting.assume]
                assume = tuple(dict.fromkeys(substitute(r, change) for r in limits))
                if value == sp.exp(x):  # Below 1, log(e + exp(x)) keeps its order.
                    assume += (Relation(sp.S.One, "<=", x),)
                setting = replace(self.setting, assume=assume, integers=self.setting.integers - {x})
                changed = Tuner(substitute(self.expr, change), self.over, setting)
                for choice in islice(changed.proposer.choices(changed.inner.form(changed.expr)), 4):
                    with suppress(Split):
                        order = changed.value(choice)
                        core = changed.simplified(choice, order) if order else choice
                        yield core | {x.name: substitute(value, core)}
        yield from direct
        if len(self.over) == 1:  # Strict limits may be too close for a step inside either.
            lows, highs = range_of(self.inner, self.limits, self.over[0])
            yield from ({self.over[0].name: (a.value + b.value) / 2} for a in lows for b in highs)
            yield from ({x.name: end.value} for x in self.whole for end in (*lows, *highs))

    def _best_proposal(self) -> tuple[Choice, sp.Expr] | None:
        seen, splits = list[Choice](), []
        for choice in self._proposals():
            if choice in seen:
                continue
            seen.append(choice)
            try:
                value = self.value(choice)
                rate = value and shortest(self.outer, value, split=False)
                if value and derive(self.inner, rate, self.expr):
                    return choice, rate
            except Split as split:
                splits.append(split)
            except Stuck:
                continue
        if splits:
            raise splits[0]
        return None

    def _attained(self) -> Tuned | None:
        found = self._best_proposal()
        if found is None:
            return None
        rate = shortest(self.outer, self.outer.form(found[1]), found[1])
        choice = self.simplified(found[0], self.outer.form(rate))
        rounded = self._rounded(choice, self.outer.form(rate)) or {}
        choice |= {name: value for name, value in rounded.items() if choice[name].is_number}
        upper = derive(self.outer, substitute(self.expr, choice), rate)
        lower = derive(self.inner, rate, self.expr)
        argmin = {x.name: upright(self.outer, choice[x.name]) for x in self.over}
        return Tuned(rate, argmin, self.needs, upper, lower) if upper and lower else None

    def _vanishing(self) -> Tuned | None:
        """The infimum is 0 if, for every positive level, some choice brings the bound below it."""
        level = fresh_symbol("s", (*self.setting.variables, *self.setting.constants))
        wider = replace(self.setting, variables=(*self.setting.variables, level))
        found = Tuner(self.expr + level, self.over, wider)._attained()
        return (
            Tuned(sp.S.Zero, None, self.needs, found.upper, None)
            if found and found.rate == level
            else None
        )

    def simplified(self, choice: Choice, rate: Form) -> Choice:
        """The choice without the limits that never bind and the constants that do not matter."""
        for name, value in choice.items():
            for simpler in self._simpler(value):
                with suppress(Split):
                    trial = choice | {name: simpler}
                    form = self.value(trial)
                    if form is not None and self.outer.surely_below(form, rate):
                        return self.simplified(trial, rate)
        return choice

    def _simpler(self, value: sp.Expr) -> Iterator[sp.Expr]:
        length = written_length(value)
        with suppress(Stuck, Split):
            plain = shortest(self.outer, self.outer.form(value), split=False)
            if plain.is_Add and value.func in (sp.Min, sp.Max):
                plain = maximum(*plain.args)
            if written_length(plain) < length:
                yield plain
        if value.func in (sp.Min, sp.Max):
            extreme = minimum if value.func is sp.Min else maximum
            members = sorted(value.args, key=written_length)
            for member in members:
                yield extreme(*(arg for arg in members if arg != member))
            for member in reversed(members):
                for simpler in self._simpler(member):
                    yield extreme(simpler, *(arg for arg in members if arg != member))

    def _meets(self, choice: Choice, relation: Relation) -> bool:
        for x in self.over if relation.op != "==" else ():
            others = {name: value for name, value in choice.items() if name != x.name}
            lows, highs = range_of(self.outer, [substitute(relation, others)], x)
            pairs = [(end.value, choice[x.name], end.strict) for end in lows]
            pairs += [(choice[x.name], end.value, end.strict) for end in highs]
            if pairs and all(self._at_most(*pair) for pair in pairs):
                return True
        return self.outer.holds(substitute(relation, choice))

    def _at_most(self, a: sp.Expr, b: sp.Expr, strict: bool) -> bool:
        """Whether a ≤ b. Minima and maxima go member by member, which settles clipped values."""
        if a == b:
            return not strict
        if b.func is sp.Min:
            return all(self._at_most(a, member, strict) for member in b.args)
        if a.func is sp.Max:
            return all(self._at_most(member, b, strict) for member in a.args)
        return (
            (b.func is sp.Max and any(self._at_most(a, member, strict) for member in b.args))
            or (a.func is sp.Min and any(self._at_most(member, b, strict) for member in a.args))
            or self._at_most_rounded(a, b, strict)
            or self.outer.surely_holds(Relation(a, "<" if strict else "<=", b))
        )

    def _at_most_rounded(self, a: sp.Expr, b: sp.Expr, strict: bool) -> bool:
        """Whether a ≤ b, where a side is a ceiling or a floor.

        Rounding crosses no integer, moves by less than 1, and above 1 by a factor of less than 2.
        """
        if a.func is sp.floor and self._at_most(a.args[0], b, strict):
            return True
        if b.func is sp.ceiling and self._at_most(a, b.args[0], strict):
            return True
        if a.func is sp.ceiling:
            a, fixed, inner = a.args[0], b, a.args[0]
        elif b.func is sp.floor:
            b, fixed, inner = b.args[0], a, b.args[0]
        else:
            return False
        return (
            (not strict and is_whole(fixed, self.setting.integers) and self._at_most(a, b, False))
            or self._at_most(a + 1, b, False)
            or (self._at_most(sp.S.One, inner, False) and self._at_most(2 * a, b, False))
        )
