"""One question, answered separately wherever the constants change the answer."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

import sympy as sp

from boundcalc import limits
from boundcalc.errors import BoundcalcError
from boundcalc.expr import Relation, substitute
from boundcalc.expr.enclosure import Undefined
from boundcalc.expr.relation import NEGATIVE, POSITIVE, SIGNS_OF
from boundcalc.expr.structure import derivative, unfolded
from boundcalc.facts import Assumptions
from boundcalc.facts.region import limits_from
from boundcalc.orders.cell import Cell, cell_of
from boundcalc.orders.forms.monomials import TooManyTerms
from boundcalc.orders.paths.search import open_region
from boundcalc.orders.setting import Empty, Setting, Split, Stuck
from boundcalc.syntax import to_text

_T = TypeVar("_T")


@dataclass(frozen=True)
class Subcase:
    """A setting, narrowed to the constants that meet `when`. Equations are solved and put in."""

    setting: Setting
    when: tuple[Relation, ...] = ()
    pinned: Mapping[str, sp.Expr] = field(default_factory=dict)

    def pin(self, expr: sp.Expr) -> sp.Expr:
        """`expr` in this case, with the functions of the variables written by their definitions."""
        try:
            return unfolded(substitute(expr, self.pinned), self.setting.variables)
        except Undefined as error:
            if self.when:
                raise Empty from None  # The formula says nothing on this boundary.
            raise Stuck(str(error).rstrip(".")) from None


@dataclass(frozen=True)
class Case(Generic[_T]):
    """The answer where `when` holds, or what stopped the search there."""

    when: tuple[Relation, ...]
    answer: _T | None
    stuck: Stuck | None = None
    scopes: tuple[Subcase, ...] = ()

    @property
    def has_limit(self) -> bool:
        """Whether the large variable is taken to be large. The assumptions may bound it."""
        scopes = self.scopes if self.answer is not None else ()
        return all(open_region(scope.setting).setting.large is not None for scope in scopes)


def by_cases(
    setting: Setting,
    solve: Callable[[Subcase], _T],
    fits: Callable[[_T, Case[_T]], bool],
    keep: tuple[sp.Symbol, ...] = (),
) -> list[Case[_T]]:
    """The answers of `solve`, over as few cases as `fits` allows.

    `fits(answer, case)` says that an answer is right for that case too. An equation
    with a symbol of `keep` is not solved: it stays a limit on that symbol.
    """
    root = Subcase(_unfolded(setting))
    try:
        for equation in (r for r in root.setting.assume if r.op == "=="):
            if equation.free_symbols.isdisjoint(keep):
                root = _solved(root, substitute(equation, root.pinned)) or root
        cases = list(itertools.islice(_explore(root, solve), limits.MAX_CASES + 1))
    except Undefined:
        cases = []
    if not cases:
        raise Assumptions(setting.assume, setting.integers).contradiction()
    if len(cases) > limits.MAX_CASES:
        reason = f"the constants split the answer into more than {limits.MAX_CASES} cases"
        return [Case((), None, Stuck(reason))]
    return _merged(cases, fits, _constant_relations(root.setting))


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
        yield Case(scope.when, solve(scope), None, (scope,))
    except Empty:
        return
    except TooManyTerms as refusal:
        raise BoundcalcError(f"Too large: {refusal}. Ask about its parts one by one.") from None
    except Stuck as stuck:
        yield Case(scope.when, None, stuck, (scope,))
    except RecursionError:
        yield Case(scope.when, None, Stuck("the formula is nested too deeply"), (scope,))
    except Split as split:
        sides = _sides(split.boundary)
        if len(scope.when) > 8 or any(side in scope.when for side in sides):
            reason = f"the sign of {to_text(split.boundary)} could not be told"
            yield Case(scope.when, None, Stuck(reason), (scope,))
            return
        for side in sides:
            narrow = replace(scope, setting=scope.setting.assuming(side), when=(*scope.when, side))
            try:
                yield from _explore((side.op == "==" and _solved(narrow, side)) or narrow, solve)
            except Undefined:
                continue  # An assumption has no meaning on this boundary.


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
        return Subcase(replace(setting.without(x), assume=assume, whole=whole), scope.when, pinned)
    return None


def _constant_relations(setting: Setting) -> tuple[Relation, ...]:
    return tuple(r for r in setting.assume if r.free_symbols.isdisjoint(setting.variables))


def _merged(
    cases: list[Case[_T]], fits: Callable[[_T, Case[_T]], bool], base: tuple[Relation, ...]
) -> list[Case[_T]]:
    for (i, a), (j, b) in itertools.combinations(enumerate(cases), 2):
        when = _union(a, b, [case for k, case in enumerate(cases) if k not in (i, j)])
        if when is None:
            continue
        for keeper, other in sorted([(a, b), (b, a)], key=lambda pair: _is_boundary(pair[0])):
            if _covers(keeper, other, fits):
                both = replace(keeper, when=when, scopes=a.scopes + b.scopes)
                rest = [both if k == i else case for k, case in enumerate(cases) if k != j]
                return _merged(rest, fits, base)
    return [replace(case, when=_needed(case.when, base) if cases[1:] else ()) for case in cases]


def _is_boundary(case: Case[_T]) -> bool:
    return any(relation.op == "==" for relation in case.when)


def _covers(keeper: Case[_T], other: Case[_T], fits: Callable[[_T, Case[_T]], bool]) -> bool:
    if keeper.answer is None or other.answer is None:
        return keeper.answer is other.answer
    try:
        return keeper.has_limit == other.has_limit and fits(keeper.answer, other)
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
    try:
        cell = cell_of(_constant_relations(scope.setting))
        return _truth_in(cell, substitute(relation, scope.pinned))
    except (Stuck, Split, Empty, Undefined):
        return None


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
