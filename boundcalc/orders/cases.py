"""One question, answered separately wherever the constants change the answer.

The rules take only positive symbols, so a symbol of any other domain is first split by its sign.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, TypeAlias, TypeVar

import sympy as sp

from boundcalc import limits
from boundcalc.errors import BoundcalcError, Undecided
from boundcalc.expr import Relation, build, substitute
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.nodes.binders import Binding, Exists, Integral, bindings
from boundcalc.expr.relation import NEGATIVE, POSITIVE, SIGNS_OF
from boundcalc.expr.structure import derivative, unfolded
from boundcalc.expr.substitution import replaced
from boundcalc.facts import Assumptions
from boundcalc.facts.domain import open_requirements
from boundcalc.facts.orthants import Orthant, orthants, signed
from boundcalc.facts.region import limits_from
from boundcalc.orders.cell import Cell, cell_of
from boundcalc.orders.evidence import Rewriting, with_sums
from boundcalc.orders.forms.monomials import TooManyTerms
from boundcalc.orders.paths.search import open_region
from boundcalc.orders.setting import Divergent, Empty, Setting, Split, Stuck
from boundcalc.syntax import to_text

_T = TypeVar("_T")
_Formula = TypeVar("_Formula", sp.Expr, Relation)
Rewrite: TypeAlias = Callable[[sp.Expr], sp.Expr]


@dataclass(frozen=True)
class Subcase:
    """A setting, narrowed to the constants that meet `when`. Equations are solved and put in.

    The setting has the positive symbols of its `orthant`, and `when` those of the question.
    """

    setting: Setting
    when: tuple[Relation, ...] = ()
    pinned: Mapping[str, sp.Expr] = field(default_factory=dict)
    orthant: Orthant = field(default_factory=Orthant)

    @cached_property
    def truths(self) -> dict[Relation, bool | None]:
        """What `_truth` has found. Merging asks the same many times."""
        return {}

    @cached_property
    def estimates(self) -> dict[sp.Expr, tuple[sp.Expr, list[Rewriting]]]:
        """What has taken the place of each formula with sums, and why."""
        return {}

    @cached_property
    def bounds(self) -> list[Rewriting]:
        return []

    @property
    def steps(self) -> tuple[Rewriting, ...]:
        exact = (x for _, steps in self.estimates.values() for x in steps)
        return tuple(dict.fromkeys([*self.bounds, *exact]))

    def placed(self, formula: _Formula) -> _Formula:
        return substitute(self.orthant.put(formula), self.pinned)

    def pin(self, expr: sp.Expr, limit: bool = True) -> sp.Expr:
        """`expr` in this case, with the functions of the variables written by their definitions.

        With sums, products or integrals in it, it becomes an elementary formula of its order:
        without `limit`, also for small values of the large variable.
        """
        placed = self._with_values(expr)
        return self._elementary(placed, limit) if placed.has(Binding) else placed

    def _with_values(self, expr: sp.Expr) -> sp.Expr:
        """As `pin`, with its sums left standing. Raises Stuck if a lost part may have no value."""
        try:
            placed = unfolded(self.placed(expr), self.setting.variables)
            lost = [substitute(need.part, self.pinned) for need in self.orthant.cancelled(expr)]
        except Undefined as error:
            if self.orthant.having(0) or set(self.when) - set(self.orthant.where):
                raise Empty from None  # The formula says nothing on this boundary.
            reason = "a formula has no real value" if self.when else str(error).rstrip(".")
            raise Stuck(reason) from None
        except Undecided as stop:
            raise Stuck(str(stop)) from None
        if left := signed(placed.free_symbols):
            raise Stuck(f"the sign of {to_text(left[0])} could not be told")
        for need in (need for part in lost for need in open_requirements(part)):
            if not need.is_met(open_region(self.setting).signs):
                raise Stuck(f"{to_text(need.part)} may have no value")
        if series := next(filter(_may_diverge, _assumed_bindings(self.setting)), None):
            raise Stuck(f"{to_text(series)} stands in an assumption, and may diverge")
        return placed

    def above(self, expr: sp.Expr) -> sp.Expr:
        """An elementary formula that `expr` is O of, for when `pin` finds none of its order."""
        from boundcalc.orders.sums.upper_bounds import bounded_above

        found, step = bounded_above(open_region(self.setting), self._with_values(expr))
        self.bounds.append(step)
        return found

    def _elementary(self, expr: sp.Expr, limit: bool) -> sp.Expr:
        from boundcalc.orders.sums.estimates import estimated

        if expr not in self.estimates:
            setting = self.setting if limit else replace(self.setting, large=None)
            self.estimates[expr] = estimated(open_region(setting), expr)
        found, steps = self.estimates[expr]
        if found in (sp.oo, -sp.oo):
            culprit = next(step.formula for step in steps if step.order.is_infinite)
            raise Divergent(f"{to_text(culprit)} diverges", is_positive=found is sp.oo)
        return found


def _assumed_bindings(setting: Setting) -> Iterator[sp.Expr]:
    return (x for r in setting.assume for side in (r.left, r.right) for x in bindings(side))


def _may_diverge(binding: sp.Expr) -> bool:
    """The rules take a formula in the constants to be finite."""
    ranges = [x for x in binding.atoms(Binding) if isinstance(x, Integral) or x.has(sp.oo, -sp.oo)]
    exists = Exists(binding, evaluate=False)
    return bool(ranges and binding.free_symbols) and build.plain_signs(exists) != POSITIVE


@dataclass(frozen=True)
class Case(Generic[_T]):
    """The answer where `when` holds, or what stopped the search there."""

    when: tuple[Relation, ...]
    answer: _T | None
    stuck: Stuck | None = None
    scopes: tuple[Subcase, ...] = ()

    @property
    def negative(self) -> list[sp.Symbol]:
        """The symbols that are negative in a part of it, where a proof is of their magnitudes."""
        return signed(x for scope in self.scopes for x in scope.orthant.having(-1))

    @property
    def has_limit(self) -> bool:
        """Whether the large variable is taken to be large. The assumptions may bound it."""
        scopes = self.scopes if self.answer is not None else ()
        return all(open_region(scope.setting).setting.large is not None for scope in scopes)


@dataclass(frozen=True)
class _Merging(Generic[_T]):
    fits: Callable[[_T, Case[_T]], bool]
    rewritten: Callable[[_T, Rewrite], _T]
    joined: Callable[[_T, _T], _T] | None
    setting: Setting
    base: tuple[Relation, ...]


def by_cases(
    setting: Setting,
    solve: Callable[[Subcase], _T],
    fits: Callable[[_T, Case[_T]], bool],
    keep: tuple[sp.Symbol, ...] = (),
    rewritten: Callable[[_T, Rewrite], _T] = lambda answer, _: answer,
    joined: Callable[[_T, _T], _T] | None = None,
) -> list[Case[_T]]:
    """The answers of `solve`, over as few cases as `fits` allows.

    `fits(answer, case)` says that an answer is right for that case too. An equation
    with a symbol of `keep` is not solved: it stays a limit on that symbol. An answer is `rewritten`
    formula by formula, to bring back the signs. `joined(a, b)` is what becomes of the answer b
    in a region that also has the points of a, at the same constants.
    """
    cases: list[Case[_T]] = []
    roots = []
    try:
        for root in _roots(setting, keep, cases):
            roots.append(root)
            for case in itertools.islice(_explore(root, solve), limits.MAX_CASES + 1):
                if case.answer is not None and root.orthant.signs:
                    case = replace(case, answer=rewritten(case.answer, root.orthant.back))
                cases.append(case)
            if len(cases) >= limits.MAX_CASES + len(roots):
                raise Stuck(
                    f"the constants split the answer into more than {limits.MAX_CASES} cases"
                )
    except Undecided as stop:
        return [Case((), None, Stuck(str(stop)))]
    if not cases:
        raise Assumptions(setting.assume, setting.integers).contradiction()
    base = setting.assume if setting.signed else _constant_relations(roots[0].setting)
    return _merged(cases, _Merging(fits, rewritten, joined, setting, base))


def _roots(
    setting: Setting, keep: tuple[sp.Symbol, ...], found: list[Case[_T]]
) -> Iterator[Subcase]:
    """A subcase for each orthant. `found` are the cases of those that were given so far.

    The large variable is positive, unless the assumptions bound it and no limit is taken.
    """
    large, every = setting.large, list(orthants(setting.signed))
    upper = [orthant for orthant in every if large is None or orthant.sign(large) == 1]
    yield from filter(None, (_root(setting, orthant, keep) for orthant in upper))
    if len(upper) == len(every):
        return
    has_limit = {case.has_limit for case in found if case.answer is not None}
    if has_limit == {True} or (found and not has_limit):
        rising = Relation(sp.S.Zero, "<", large)
        found[:] = [replace(c, when=tuple(r for r in c.when if r != rising)) for c in found]
    elif True in has_limit:
        raise Stuck(f"the assumptions bound {to_text(large)} only at times, and it has either sign")
    else:
        yield from filter(None, (_root(setting, x, keep) for x in every if x not in upper))


def _root(setting: Setting, orthant: Orthant, keep: tuple[sp.Symbol, ...]) -> Subcase | None:
    """With the equations among the assumptions solved. None if it has no points."""
    if (own := setting.on(orthant) if orthant.signs else setting) is None:
        return None
    root = Subcase(_unfolded(own), orthant.where, orthant=orthant)
    try:
        for equation in (r for r in root.setting.assume if r.op == "=="):
            if equation.free_symbols.isdisjoint(orthant.symbols(keep)):
                root = _solved(root, substitute(equation, root.pinned)) or root
    except Undefined:
        return None
    return root


def _unfolded(setting: Setting) -> Setting:
    """With each function written by its definition, and the limits that its inverse gives."""

    def plain(r: Relation, symbols: tuple[sp.Symbol, ...] = setting.variables) -> Relation:
        return Relation(unfolded(r.left, symbols), r.op, unfolded(r.right, symbols))

    assume = list(map(plain, setting.assume))
    for r, x in itertools.product(setting.assume, setting.variables):
        if r.op != "==" and plain(r, (x,)) != r:
            assume += [plain(limit.on(x)) for limit in limits_from(r, x)]
    return replace(setting, assume=tuple(dict.fromkeys(assume)))


def _explore(scope: Subcase, solve: Callable[[Subcase], _T]) -> Iterator[Case[_T]]:
    try:
        answer = solve(scope)
        yield Case(
            scope.when, with_sums(answer, scope.steps) if scope.steps else answer, None, (scope,)
        )
    except Empty:
        return
    except TooManyTerms as refusal:
        raise BoundcalcError(f"Too large: {refusal}. Ask about its parts one by one.") from None
    except Stuck as stuck:
        yield Case(scope.when, None, _with_signs(stuck, scope.orthant), (scope,))
    except RecursionError:
        yield Case(scope.when, None, Stuck("the formula is nested too deeply"), (scope,))
    except Split as split:
        boundary = scope.orthant.back(split.boundary)
        sides = _sides(boundary)
        if len(scope.when) > 8 + len(scope.orthant.signs) or not set(sides).isdisjoint(scope.when):
            reason = f"the sign of {to_text(boundary)} could not be told"
            yield Case(scope.when, None, Stuck(reason), (scope,))
            return
        for shown, side in zip(sides, map(scope.orthant.put, sides), strict=True):
            narrow = replace(scope, setting=scope.setting.assuming(side), when=(*scope.when, shown))
            try:
                yield from _explore((side.op == "==" and _solved(narrow, side)) or narrow, solve)
            except Undefined:
                continue  # An assumption has no meaning on this boundary.


def _with_signs(stuck: Stuck, orthant: Orthant) -> Stuck:
    if not orthant.signs:
        return stuck
    named = (
        x for x in map(to_text, orthant.having(-1)) if re.search(rf"\b{re.escape(x)}\b", str(stuck))
    )
    bars = ", ".join(f"{x} for |{x}|" for x in named)
    return Stuck(
        f"{stuck}" + f" (with {bars})" * bool(bars), stuck.needs and orthant.back(stuck.needs)
    )


def _sides(boundary: sp.Expr) -> list[Relation]:
    """The three signs of a formula, as relations that a reader would write."""
    terms = sp.Add.make_args(sp.expand(boundary))
    left = sp.Add(*(term for term in terms if not term.could_extract_minus_sign()))
    right = sp.expand(left - boundary)
    if left.is_number or (not right.is_number and str(left.free_symbols) > str(right.free_symbols)):
        left, right = right, left
    coefficient, rest = left.as_independent(*left.free_symbols, as_Add=False)
    if right.is_number and coefficient.is_positive:
        left, right = rest, right / coefficient
    return [Relation(left, "<", right), Relation(left, "==", right), Relation(right, "<", left)]


def _solved(scope: Subcase, equation: Relation) -> Subcase | None:
    """The scope with one symbol of the equation written in terms of the others."""
    setting, gap = scope.setting, equation.left - equation.right
    varying = [x for x in reversed(setting.variables) if gap.has(x)]
    symbols = varying or sorted(gap.free_symbols, key=str)
    for x in sorted(symbols, key=lambda x: x in setting.integers):
        if x == setting.large or not gap.is_polynomial(x) or sp.degree(gap, x) != 1:
            continue
        slope = derivative(gap, x)
        if Assumptions().signs(slope) not in (POSITIVE, NEGATIVE):
            continue
        value = {x.name: -substitute(gap, {x.name: sp.S.Zero}) / slope}
        if x in setting.integers and value[x.name].is_integer is False:
            raise Undefined(f"{x} is an integer")
        least = (
            Relation(sp.S.One, "<=", x) if x in setting.integers else Relation(sp.S.Zero, "<", x)
        )
        assume = tuple(substitute(r, value) for r in (*setting.assume, least))
        assume = tuple(r for r in assume if r.op == "<" or sp.expand(r.left - r.right) != 0)
        pinned = {name: substitute(v, value) for name, v in scope.pinned.items()} | value
        whole = tuple(substitute(w, value) for w in (*setting.whole, *setting.integers & {x}))
        rest = replace(setting.without(x), assume=assume, whole=whole)
        return replace(scope, setting=rest, pinned=pinned)
    return None


def _constant_relations(setting: Setting) -> tuple[Relation, ...]:
    return tuple(r for r in setting.assume if r.free_symbols.isdisjoint(setting.variables))


def _merged(cases: list[Case[_T]], how: _Merging[_T]) -> list[Case[_T]]:
    for (i, a), (j, b) in itertools.combinations(enumerate(cases), 2):
        when = _union(a, b, [case for k, case in enumerate(cases) if k not in (i, j)])
        if when is None:
            continue
        for keeper, other in sorted([(a, b), (b, a)], key=lambda pair: _is_boundary(pair[0])):
            for each in _spellings(keeper, other, how):
                if _covers(each, other, how):
                    both = replace(each, when=when, scopes=a.scopes + b.scopes)
                    rest = [both if k == i else case for k, case in enumerate(cases) if k != j]
                    return _merged(rest, how)
    return [replace(case, when=_needed(case.when, how.base) if cases[1:] else ()) for case in cases]


def _is_boundary(case: Case[_T]) -> bool:
    return any(relation.op == "==" for relation in case.when)


def _spellings(keeper: Case[_T], other: Case[_T], how: _Merging[_T]) -> Iterator[Case[_T]]:
    """The case, and the same with |x| for each ±x whose sign is the opposite in the other."""
    yield keeper
    bars = {}
    for x in how.setting.signed:
        own, theirs = ({s.orthant.sign(x) for s in c.scopes} - {0} for c in (keeper, other))
        if len(own) == 1 and theirs - own:
            bars[x] = own.pop() * build.absolute(x)
    if bars and keeper.answer is not None:
        yield replace(keeper, answer=how.rewritten(keeper.answer, lambda f: replaced(f, bars)))


def _covers(keeper: Case[_T], other: Case[_T], how: _Merging[_T]) -> bool:
    if keeper.answer is None or other.answer is None:
        return keeper.answer is other.answer
    if how.joined and signed(how.setting.variables):
        fixed = (r for r in keeper.when if r.free_symbols.isdisjoint(how.setting.variables))
        if all(_truth(r, scope) for r in fixed for scope in other.scopes):
            other = replace(other, answer=how.joined(keeper.answer, other.answer))
    try:
        return keeper.has_limit == other.has_limit and how.fits(keeper.answer, other)
    except (Stuck, Split, Empty):
        return False


def _union(a: Case[_T], b: Case[_T], others: list[Case[_T]]) -> tuple[Relation, ...] | None:
    """Conditions that hold on both cases, and fail on each of the others."""
    candidates = [
        variant
        for r in (*a.when, *b.when)
        for variant in (r, Relation(r.left, "<=", r.right), Relation(r.right, "<=", r.left))
    ]
    both = a.scopes + b.scopes
    when = [r for r in dict.fromkeys(candidates) if all(_truth(r, s) is True for s in both)]
    apart = all(any(_truth(r, s) is False for r in when) for case in others for s in case.scopes)
    return tuple(when) if apart else None


def _truth(relation: Relation, scope: Subcase) -> bool | None:
    if relation not in scope.truths:
        try:
            cell = cell_of(_constant_relations(scope.setting))
            scope.truths[relation] = _truth_in(cell, scope.placed(relation))
        except (Undecided, Split, Empty, Undefined):
            scope.truths[relation] = None
    return scope.truths[relation]


def _truth_in(cell: Cell, relation: Relation) -> bool | None:
    signs, wanted = cell.signs(relation.right - relation.left), SIGNS_OF[relation.op]
    return True if signs <= wanted else False if signs.isdisjoint(wanted) else None


def _needed(when: tuple[Relation, ...], base: tuple[Relation, ...]) -> tuple[Relation, ...]:
    """`when` without the conditions that the others and the assumptions imply."""
    kept = list(when)
    for relation in sorted(when, key=lambda r: ("<=", "<", "==").index(r.op)):
        rest = Subcase(Setting((), assume=(*base, *(r for r in kept if r != relation))))
        if _truth(relation, rest):
            kept.remove(relation)
    return tuple(sorted(kept, key=lambda r: not r.left.is_number))
