"""A formula as straight-line code that runs on any kind of number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

from boundcalc.enclose.arithmetic import Arithmetic, Value


def argument(index: int) -> str:
    """The symbol for an argument in the programs of a function."""
    return f"x{index}"


class Computable(Protocol):
    """A function, as the kinds of number need it."""

    def enclosure(self, arithmetic: Arithmetic, *args: Value) -> Value: ...

    def estimate(self, *args: float) -> float: ...

    def approximation(self, arithmetic: Arithmetic, *args: Value) -> "tuple[Program, Value] | None":
        """A formula that is close to it on a box, and by how much it exceeds that formula."""

    def exactly(self, *args: Any) -> Any:
        """Its value at constants, as a formula."""

    @property
    def unfolded(self) -> "Program | None":
        """A formula that equals it wherever that formula has a value."""

    @property
    def slopes(self) -> "list[Program] | None":
        """Its partial derivatives."""


class Instruction(NamedTuple):
    """Call the method `operation` on the results of earlier steps, then on `literals`."""

    operation: str
    operands: tuple[int, ...]
    literals: tuple[Any, ...]
    constant: bool  # No symbol lies below it.


@dataclass(frozen=True, eq=False)
class Program:
    """Steps in the order of evaluation. The last gives the value; equal parts run once.

    A kind of number is an object with the methods `number(Fraction)`, `pi()`, `add`, `multiply`,
    `divide`, `power(x, Fraction)`, `real_power`, `exp`, `log`, `log_base`, `ceiling`, `floor`,
    `absolute`, `minimum`, `maximum`, `function(*args, Computable)`, and
    `binding(*args, RangeOperator)` for a sum, a product or an integral.
    """

    steps: tuple[Instruction, ...]

    @cached_property
    def has_binding(self) -> bool:
        """Whether it holds a sum, a product or an integral, whose digits are dear."""
        return any(step.operation == "binding" for step in self.steps)

    def constants(self, kind: Any) -> list[Any]:
        """The results of the steps that hold no symbol, and None for the others."""
        results: list[Any] = []
        for operation, operands, literals, constant in self.steps:
            arguments = [results[i] for i in operands]
            results.append(getattr(kind, operation)(*arguments, *literals) if constant else None)
        return results

    def run(self, kind: Any, values: Mapping[str, Any], constants: list[Any] | None = None) -> Any:
        """The formula's value. Repeated runs can share the `constants`."""
        results = list(constants or self.constants(kind))
        for index, (operation, operands, literals, constant) in enumerate(self.steps):
            if constant:
                continue
            if operation == "symbol":
                results[index] = values[literals[0]]
            else:
                arguments = [results[i] for i in operands]
                results[index] = getattr(kind, operation)(*arguments, *literals)
        return results[-1]

    def on(self, kind: Any, args: Sequence[Any]) -> Any:
        """The value of one of the programs of a function."""
        return self.run(kind, {argument(i): x for i, x in enumerate(args)})

    def after(self, inner: "Program") -> "Program":
        """This formula in one symbol, with the formula `inner` in place of that symbol."""
        return _compose(self, inner)


@lru_cache(maxsize=256)
def _compose(outer: Program, inner: Program) -> Program:
    steps = list(inner.steps)
    moved: list[int] = []
    for step in outer.steps:
        if step.operation == "symbol":
            moved.append(len(inner.steps) - 1)
        else:
            moved.append(len(steps))
            steps.append(step._replace(operands=tuple(moved[i] for i in step.operands)))
    return Program(tuple(steps))


@lru_cache(maxsize=4096)
def constant_steps(program: Program, precision: int) -> tuple[list[Any], bool]:
    """The values of a program's constant steps, and whether one of them may be undefined."""
    arithmetic = Arithmetic(precision)
    return program.constants(arithmetic), arithmetic.partial
