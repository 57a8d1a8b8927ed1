"""The table of nodes: one record for each kind of expression.

Every walker asks the record, so a new function needs nothing else. A record must give its domain.
Whatever else it leaves out is unknown, and a node with no record is refused.

Each statement of a record is about the points at which the expression has a value.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeAlias, TypeVar

import sympy as sp

from boundcalc.enclose.program import Computable
from boundcalc.errors import BoundcalcError
from boundcalc.expr.relation import ANY, SIGNS_OF, Relation, Signs

if TYPE_CHECKING:
    from boundcalc.enclose.sums.operators import RangeOperator

SignsOf: TypeAlias = Callable[[sp.Expr], Signs]  # The signs that the caller has established.
IsWhole: TypeAlias = Callable[[sp.Expr], bool]
Ways: TypeAlias = tuple[tuple[Relation, ...], ...]  # All relations of at least one way hold.

EVERYWHERE: Ways = ((),)

_Record = TypeVar("_Record", bound=type["Node"])


def is_met(ways: Ways, signs_of: SignsOf) -> bool:
    """Whether these signs show all relations of one of the ways."""
    return any(all(signs_of(r.right - r.left) <= SIGNS_OF[r.op] for r in way) for way in ways)


class Inverse(NamedTuple):
    """The argument at which a node takes a value, and the node's strict monotonicity in it.

    With no `direction` the argument is only one candidate among several.
    """

    argument: sp.Expr
    direction: int | None


class Node(ABC):
    """What is known about one kind of expression. `index` is the position of an argument."""

    head: ClassVar[type]  # Its class in sympy.
    adopts: ClassVar[type | None] = None  # sympy's own class for it, if the `head` is ours.
    spellings: ClassVar[tuple[str, ...]] = ()  # The words that the reader takes, its name first.
    operation: ClassVar[str | None] = None  # The method of a kind of number that computes it.
    arity: ClassVar[int] = 1  # The number of arguments after one of its `spellings`.
    binds: ClassVar[bool] = False  # Whether its first argument is a variable bound in its second.

    @abstractmethod
    def build(self, *args: sp.Expr) -> sp.Expr:
        """The constructor. It may simplify only by what has been established."""

    def rebuilt(self, expr: sp.Expr, args: tuple[sp.Expr, ...]) -> sp.Expr:
        """`expr` once values have made these its arguments."""
        return self.build(*args)

    @abstractmethod
    def domain(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        """Where it has a real value, given that its arguments do. The widest way comes last."""

    def operands(self, expr: sp.Expr) -> tuple[sp.Expr, ...]:
        """The arguments that are formulas in the free symbols: no bound variable, nor its scope."""
        return tuple(x for x in expr.args[2:] if not x.is_infinite) if self.binds else expr.args

    def interior(self, expr: sp.Expr, is_whole: IsWhole) -> Ways:
        """The part of the domain on which the `partial` derivatives hold."""
        return self.domain(expr, is_whole)

    def definition(self, expr: sp.Expr) -> sp.Expr | None:
        """An equal formula in other nodes, for the engines that have no rule for this one."""
        return None

    def written_out(self, expr: sp.Expr, signs_of: SignsOf) -> sp.Expr | None:
        """The `definition`, or one that holds only where these signs do."""
        return self.definition(expr)

    def signs(self, expr: sp.Expr, signs_of: SignsOf) -> Signs:
        """A set that holds each sign that it takes."""
        return ANY

    def is_whole(self, expr: sp.Expr, is_whole: IsWhole) -> bool:
        """True only if all its values are integers."""
        return False

    def monotonicity(self, expr: sp.Expr, index: int, signs_of: SignsOf) -> int | None:
        """1 if it is nondecreasing in that argument, and -1 if it is nonincreasing."""
        return None

    def curvature(self, expr: sp.Expr, indices: list[int], signs_of: SignsOf) -> int | None:
        """1 if it is convex in those arguments jointly, -1 if concave, and 0 if affine."""
        return None

    def partial(self, expr: sp.Expr, index: int) -> sp.Expr | None:
        """The partial derivative in that argument."""
        return None

    def inverse(
        self, expr: sp.Expr, index: int, value: sp.Expr, signs_of: SignsOf
    ) -> Inverse | None:
        """That argument as a function of a `value` that lies strictly inside the `image`."""
        return None

    def image(self, expr: sp.Expr) -> tuple[sp.Expr | None, sp.Expr | None]:
        """The lower and upper end of the values that `inverse` takes. None is no end."""
        return None, None

    def axioms(self, expr: sp.Expr) -> tuple[Relation, ...]:
        """True relations between it and its arguments, for the solver."""
        return ()

    def computed(self, expr: sp.Expr) -> sp.Expr:
        """An equal formula with the same domain, which is compiled in its place."""
        return expr

    def inputs(self, expr: sp.Expr) -> tuple[sp.Expr, ...]:
        """The arguments of the `operation`."""
        return tuple(expr.args)

    def computable(self, expr: sp.Expr) -> "Computable | RangeOperator | None":
        """What the `operation` takes after its arguments, if it is "function" or "binding"."""
        return None


_TABLE: dict[type, Node] = {}


def register(record: _Record) -> _Record:
    """Put a record into the table."""
    _TABLE[record.head] = record()
    return record


def nodes() -> Iterator[Node]:
    return iter(_TABLE.values())


def node_of(expr: sp.Basic) -> Node:
    """The record of the outermost node. Raises BoundcalcError if it has none."""
    for head in type(expr).__mro__:
        if head in _TABLE:
            return _TABLE[head]
    raise BoundcalcError(f"{expr} is not part of the formula language. Bound it by a formula.")


def node_named(word: str) -> Node | None:
    return next((node for node in _TABLE.values() if word in node.spellings), None)


def operands(expr: sp.Expr) -> tuple[sp.Expr, ...]:
    return node_of(expr).operands(expr)
