"""The rules for sums, products and integrals. The claim holds if the obligations of its rule do.

A sum or a product runs over the whole numbers between its limits. A series is the limit of its
partial sums, and an integral may be improper at either end. An infinite limit is no value.

All but the first three rules take a claim "S op R", where S is a binder. They bound S by a term B,
and their last obligation is "B op R", which also says that B has a value.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

from boundcalc.checker.binders.limits import limit
from boundcalc.checker.binders.obligations import (
    abstracted,
    asking,
    canonical,
    context,
    is_evident,
    valued,
)
from boundcalc.checker.binders.table import TABLE
from boundcalc.checker.calculus import derivative
from boundcalc.checker.context import Context
from boundcalc.checker.opaque.spelling import negation
from boundcalc.checker.polynomials import Ring
from boundcalc.checker.rules import Data, listed
from boundcalc.checker.statement import Proposition
from boundcalc.checker.terms import (
    ANY,
    BINDERS,
    INFINITY,
    Assertion,
    Binder,
    Rejected,
    Term,
    minus,
    plus,
    read_fact,
    read_term,
    substituted,
    subterms,
    symbols,
    times,
    write,
)

Obligations = Iterator[Proposition]

BELOW_ALL: Term = ("-", INFINITY)
HALF: Term = ("/", 1, 2)
_WEAK = {"<": "<=", "<=": "<=", "==": "==", ">=": ">=", ">": ">="}


def obligations(statement: Proposition, rule: str, data: Data, ring: Ring) -> list[Proposition]:
    """Those that do not hold at sight."""
    found = BINDER_RULES[rule](Invocation(statement, data, ring))
    return [each for each in found if not is_evident(each, ring)]


def whole_limits(s: Binder, known: Context) -> tuple[Term, Term]:
    """The first and the last index, if there are any."""
    low = s.low if s.low == BELOW_ALL or known.is_whole(s.low) else ("ceiling", s.low)
    return low, s.high if s.high == INFINITY or known.is_whole(s.high) else ("floor", s.high)


def joined(s: Binder, parts: list[Term]) -> Term:
    return times(parts) if s.head == "prod" else plus(parts)


def approach(s: Binder, end: str, n: str) -> Term:
    """A term that tends to this end of the range from inside, as n tends to infinity."""
    if end == "high":
        return n if s.high == INFINITY else minus(s.high, ("/", 1, n))
    return ("-", n) if s.low == BELOW_ALL else plus([s.low, ("/", 1, n)])


def _ordered(*terms: Term, op: str = "<=") -> list[Assertion]:
    """That each is at most the next. Nothing is said of an infinite end."""
    return [Assertion(a, op, b) for a, b in pairwise(terms) if a != BELOW_ALL and b != INFINITY]


class Invocation:
    """A rule with its data, on one statement."""

    def __init__(self, statement: Proposition, data: Data, ring: Ring) -> None:
        self.statement, self.data, self.ring = statement, data, ring

    @cached_property
    def known(self) -> Context:
        return context(self.statement, self.ring)

    @property
    def op(self) -> str:
        """That between S and B."""
        return _WEAK[self.statement.claim.op]

    def binder(self, *heads: str) -> Binder:
        left = self.statement.claim.left
        if not isinstance(left, tuple) or left[0] not in (heads or BINDERS):
            raise Rejected(f"its left side is no {' or '.join(heads or sorted(BINDERS))}")
        return Binder(*left)

    def term(self, key: str) -> Term:
        return self.ring.weighed(read_term(self.data[key]))

    def name(self, key: str = "variable") -> str:
        if not isinstance(x := self.term(key), str):
            raise Rejected(f"its {key} is no symbol")
        return x

    def indices(self, key: str, start: Term, step: int) -> list[Term]:
        """As many as the data say, from `start` on."""
        if type(count := self.data.get(key, 0)) is not int or count < 0:
            raise Rejected(f"its {key} is no count")
        self.ring.spend(20 * count)
        return [plus([start, k]) if step == 1 else minus(start, k) for k in range(count)]

    def ask(self, *claims: Assertion) -> Obligations:
        return (asking(self.statement, self.ring, claim) for claim in claims)

    def for_all(self, s: Binder, where: list[Assertion], *claims: Assertion) -> Obligations:
        """For each value of the variable, which is whole unless `s` is an integral."""
        new = {self.name(): s.head != "integral"}
        return (asking(self.statement, self.ring, claim, where, new) for claim in claims)

    def inside(self, s: Binder, *claims: Assertion, is_closed: bool = False) -> Obligations:
        """The limits have values, and the claims hold between them."""
        low, high = s.low, s.high
        finite = [end for end, far in ((low, BELOW_ALL), (high, INFINITY)) if end != far]
        yield from self.ask(*map(valued, finite))
        is_open = s.head == "integral" and not is_closed
        if s.head == "integral" and finite[1:]:
            (order,) = self.ask(Assertion(low, "<=", high))
            if not is_evident(order, self.ring):
                low, high = ("Min", low, high), ("Max", low, high)
        where = _ordered(low, self.name(), high, op="<" if is_open else "<=")
        yield from self.for_all(s, where, *claims)

    def converges(self, s: Binder, where: list[Assertion]) -> Obligations:
        """S has a value, given that its partial sums or integrals have the bound.

        They converge if they equal the bound, or if they are `monotone` towards it.
        """
        if self.op != "==" and self.data.get("monotone") and s.head != "prod":
            yield from self.for_all(s, where, Assertion(0, self.op, s.at(self.name())))
        elif self.op != "==":
            yield from self.ask(valued(s))

    def then(self, bound: Term) -> Obligations:
        return self.ask(self.statement.claim._replace(left=bound))


def by_facts(step: Invocation) -> Obligations:
    """Each of the facts follows from those before it, and the claim from all by algebra."""
    facts, statement = [*map(read_fact, listed(step.data["facts"]))], step.statement
    for i, fact in enumerate(facts):
        yield asking(statement, step.ring, fact, facts[:i])
    yield abstracted(asking(statement, step.ring, statement.claim, facts), step.ring)[0]


def by_dichotomy(step: Invocation) -> Obligations:
    """The claim holds where a relation does, and where it does not."""
    case = read_fact(step.data["case"])
    yield from step.ask(valued(case.difference[0]))
    for each in (case, negation(case)):
        yield asking(step.statement, step.ring, step.statement.claim, [each])


def by_finiteness(step: Invocation) -> Obligations:
    """Finitely many values have a sum and a product, and a continuous function has an integral.

    The claim is that S has a value, or that a product is positive or not negative.
    """
    s, claim = step.binder(), step.statement.claim
    is_sign = s.head == "prod" and claim[1:] in ((">", 0), (">=", 0))
    if not is_sign and claim != valued(s):
        raise Rejected("it claims more than a value")
    _require_continuous(s)
    f = s.at(step.name())
    yield from step.ask(valued(s.low), valued(s.high))
    yield from step.inside(s, claim._replace(left=f) if is_sign else valued(f), is_closed=True)


def _require_continuous(s: Binder) -> None:
    """An integrand is continuous where it has a value, if its variable is in nothing that jumps."""
    for part in subterms(s.term) if s.head == "integral" else ():
        may_jump = isinstance(part, tuple) and part[0] in ("ceiling", "floor", *BINDERS)
        if may_jump and s.variable in symbols(part):
            raise Rejected(f"{write(s.term)} is not seen to be continuous")


def by_writing_out(step: Invocation) -> Obligations:
    """S has just its `first` terms, which may be none."""
    low, high = whole_limits(s := step.binder("sum", "prod"), step.known)
    first = step.indices("first", low, 1)
    yield from step.ask(Assertion(high, "==", first[-1]) if first else Assertion(high, "<", low))
    yield from step.then(joined(s, [*map(s.at, first)]))


def by_splitting(step: Invocation) -> Obligations:
    """The range is cut `at` a point, or after a whole number."""
    s, m = step.binder(), step.term("at")
    if s.head != "integral" and not step.known.is_whole(m):
        raise Rejected(f"{write(m)} is not seen to be whole")
    after = m if s.head == "integral" else plus([m, 1])
    yield from step.ask(valued(m), *_ordered(s.low, after), *_ordered(m, s.high))
    yield from step.then(joined(s, [s.over(s.low, m), s.over(after, s.high)]))


def by_reindexing(step: Invocation) -> Obligations:
    """The variable t gives way to `shift` + t, or to `shift` − t if the range is `reversed`."""
    s, t, shift = step.binder(), step.name(), step.term("shift")
    if s.head != "integral" and not step.known.is_whole(shift):
        raise Rejected(f"{write(shift)} is not seen to be whole")
    yield from step.ask(valued(shift))
    if t in step.statement.domains:
        raise Rejected(f"{t} is not a new symbol")
    yield from step.then(reindexed(s, t, shift, bool(step.data.get("reversed"))))


def reindexed(s: Binder, t: str, shift: Term, is_reversed: bool) -> Binder:
    if not is_reversed:
        low, high = (x if x in (BELOW_ALL, INFINITY) else minus(x, shift) for x in s[3:])
        return Binder(s.head, s.at(plus([shift, t])), t, low, high)
    high, low = ({INFINITY: BELOW_ALL, BELOW_ALL: INFINITY}.get(x, minus(shift, x)) for x in s[3:])
    return Binder(s.head, s.at(minus(shift, t)), t, low, high)


def by_widening(step: Invocation) -> Obligations:
    """S is at most the sum or integral over a wider range, on which no term is negative."""
    s = step.binder("sum", "integral")
    wide = s.over(step.term("low"), step.term("high"))
    if step.op == "==" or (s.low == BELOW_ALL != wide.low) or (s.high == INFINITY != wide.high):
        raise Rejected("its range is not wider")
    yield from step.ask(*_ordered(s.low, s.high) if s.head == "integral" else ())
    for a, b in ((wide.low, s.low), (s.high, wide.high)):
        yield from step.ask(*_ordered(a, b))
    yield from step.inside(s)
    yield from step.inside(wide, Assertion(0, step.op, s.at(step.name())))
    yield from step.then(wide)


def by_induction(step: Invocation) -> Obligations:
    """The partial sum or product up to t is within the `bound` B(t), after its `first` terms."""
    s, t, bound = step.binder("sum", "prod"), step.name(), step.term("bound")
    (low, high), op = whole_limits(s, step.known), step.op
    first = step.indices("first", low, 1)
    start = first[-1] if first else minus(low, 1)
    base = Assertion(joined(s, [*map(s.at, first)]), op, substituted(bound, {t: start}))
    yield from step.ask(Assertion(start, "<=", high), base)
    claims = [Assertion(joined(s, [substituted(bound, {t: minus(t, 1)}), s.at(t)]), op, bound)]
    claims += [Assertion(0, "<=", s.at(t))] if s.head == "prod" and op != "==" else []
    yield from step.for_all(s, _ordered(plus([low, len(first)]), t, high), *claims)
    yield from step.then(substituted(bound, {t: high}))


def by_comparison(step: Invocation) -> Obligations:
    """Term by term, with a linear combination of `terms`. A product is compared with one product.

    If the range is not empty, a sum or an integral may be compared strictly.
    """
    s, t = step.binder(), step.name()
    pairs = [(read_term(c), read_term(g)) for c, g in listed(step.data["terms"])]
    op = step.statement.claim.op if step.data.get("strict") and s.head != "prod" else step.op
    f, g = s.at(t), plus(times(pair) for pair in pairs)
    claims = [Assertion(f, op, g)]
    if s.head == "prod" and [c for c, _ in pairs] != [1]:
        raise Rejected("a product is not linear")
    if s.head == "prod" and op != "==":
        claims.append(Assertion(0, "<=", f if op == "<=" else g))
    yield from step.inside(s, *claims)
    if s.head == "integral" and op != "==":
        yield from step.ask(*_ordered(s.low, s.high, op="<=" if op == step.op else "<"))
    elif op != step.op:
        yield from step.ask(*_ordered(*whole_limits(s, step.known)))
    if s.head == "integral" or s.low == BELOW_ALL or s.high == INFINITY:
        if step.data.get("monotone"):
            _require_continuous(s)
        where = _ordered(s.low, t, s.high, op="<" if s.head == "integral" else "<=")
        yield from step.converges(s, where)
    bound = plus(times([c, s._replace(term=h, variable=t)]) for c, h in pairs)
    last = step.statement.claim._replace(left=bound)
    yield from step.ask(last if op == step.op else last._replace(op=step.op))


def by_integral_test(step: Invocation) -> Obligations:
    """Each term but the `first` and `last` ones is compared with the integral over a unit interval.

    That ends at the term's index plus the `shift`. If that is 1/2, it is enough that the term be
    convex or concave (Hermite and Hadamard).
    """
    s, t, x, shift = step.binder("sum"), step.name(), step.name("point"), step.term("shift")
    low, high = whole_limits(s, step.known)
    first, last = step.indices("first", low, 1), step.indices("last", high, -1)
    if t == x or low == BELOW_ALL or (last and high == INFINITY):
        raise Rejected("it is not in the form that its rule takes")
    low, high = plus([low, len(first)]), minus(high, len(last))
    yield from step.ask(valued(plus([low, shift])), *_ordered(minus(low, 1), high))
    end = plus([t, shift])
    where = [*_ordered(low, t, high), *_ordered(minus(end, 1), x, end, op="<")]
    claims = [Assertion(s.at(t), step.op, s.at(x))]
    if shift == HALF:
        bend = _slope(_slope(s.at(x), x, step.ring), x, step.ring)
        claims = [
            valued(plus([s.at(x), _slope(s.at(x), x, step.ring)])),
            Assertion(0, step.op, bend),
        ]
    yield from (asking(step.statement, step.ring, c, where, {t: True, x: False}) for c in claims)
    yield from step.converges(s, _ordered(low, t)) if high == INFINITY else ()
    ends = minus(plus([low, shift]), 1), high if high == INFINITY else plus([high, shift])
    yield from step.then(plus([*map(s.at, first + last), Binder("integral", s.at(x), x, *ends)]))


def _slope(f: Term, x: str, ring: Ring) -> Term:
    if (slope := derivative(f, x, ring)) is None:
        raise Rejected(f"{write(f)} is not seen to be differentiable")
    return slope


def by_antiderivative(step: Invocation) -> Obligations:
    """The fundamental theorem of calculus. The `function` is continuous up to the limits, since it
    has values there, as in `by_mean_value`."""
    s, x, f = step.binder("integral"), step.name(), step.term("function")
    yield from step.inside(s, valued(f), Assertion(_slope(f, x, step.ring), "==", s.at(x)))
    yield from step.then(minus(substituted(f, {x: s.high}), substituted(f, {x: s.low})))


def by_limit(step: Invocation) -> Obligations:
    """With a variable k in the place of one `end`, S is within the `bound` B(k) `from` a point on.

    So it is within the limit of B(k), as k tends to that end.
    """
    s, k, end, start = step.binder(), step.name(), step.data["end"], step.term("from")
    bound, is_high = step.term("bound"), end == "high"
    near = approach(s, end, k)
    if s.head != "integral" and near not in (k, ("-", k)):
        raise Rejected("that limit is not infinite")
    if s.head == "prod" and (s.low, s.high) == (BELOW_ALL, INFINITY):  # It may be 0·∞.
        raise Rejected("a product with two infinite limits must be split")

    def before_end(x: Term) -> list[Assertion]:
        return _ordered(x, s.high, op="<") if is_high else _ordered(s.low, x, op="<")

    where = [Assertion(start, "<=" if is_high else ">=", k), *before_end(k)]
    part = s.over(s.low, k) if is_high else s.over(k, s.high)
    yield from step.ask(valued(start), *before_end(start))
    yield from step.for_all(s, where, Assertion(part, step.op, bound))
    yield from step.converges(s, where)
    far = substituted(bound, {k: near})
    late = step.known.assuming(Assertion(2, "<=", k), *(fact.at({k: near}) for fact in where))
    yield from step.then(limit(far, k, late.knowing(far, ANY)))


def by_logarithms(step: Invocation) -> Obligations:
    """A product is the exponential of the sum of the logarithms, if that has a value."""
    s = step.binder("prod")
    yield from step.then(("exp", s._replace(head="sum", term=("log", s.term))))


def by_table(step: Invocation) -> Obligations:
    """S is an instance of an `entry` of the `TABLE`."""
    entry, s = TABLE[step.data["entry"]], step.binder()
    values = {x: step.ring.weighed(read_term(text)) for x, text in step.data["at"].items()}
    left, op, right = read_fact(entry.holds).at(values)
    if canonical(left, step.ring) != canonical(s, step.ring) or op not in ("==", step.op):
        raise Rejected(f"its entry gives {Assertion(left, op, right)}")
    for x in (x for x in entry.whole if not step.known.is_whole(values[x])):
        raise Rejected(f"{write(values[x])} is not seen to be whole")
    yield from step.ask(*(read_fact(text).at(values) for text in entry.given))
    yield from step.then(right)


BINDER_RULES: dict[str, Callable[[Invocation], Obligations]] = {
    "facts": by_facts,
    "dichotomy": by_dichotomy,
    "finiteness": by_finiteness,
    "writing out": by_writing_out,
    "splitting": by_splitting,
    "reindexing": by_reindexing,
    "widening": by_widening,
    "induction": by_induction,
    "comparison": by_comparison,
    "integral test": by_integral_test,
    "antiderivative": by_antiderivative,
    "limit": by_limit,
    "logarithms": by_logarithms,
    "table": by_table,
}
