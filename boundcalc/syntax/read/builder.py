"""From a syntax tree to a sympy expression."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import MappingProxyType

import sympy as sp

from boundcalc import limits
from boundcalc.errors import BoundcalcError
from boundcalc.expr import build
from boundcalc.expr.build import MinusOneTo
from boundcalc.expr.enclosure import Undefined, enclose
from boundcalc.expr.node import EVERYWHERE, is_met, node_named, node_of
from boundcalc.expr.nodes.binders import Binding, Operator
from boundcalc.expr.relation import ANY, NONNEGATIVE, symbol
from boundcalc.expr.substitution import replaced, within_limits
from boundcalc.notices import notice
from boundcalc.syntax import names
from boundcalc.syntax.read.grammar import Node, kind, span
from boundcalc.syntax.read.notation import BASES, BRACKETED, INDICES, application, logarithms
from boundcalc.syntax.read.scanner import Scope
from boundcalc.syntax.read.source import Source

NUMBERS = {"e": sp.E, "pi": sp.pi}
_BASES = {name: sp.Integer(base) for name, base in BASES.items()}
_INDICES = {name: sp.Integer(index) for name, index in INDICES.items()}
_EXTREMES = ("min", "max")
_ORDERS = ("O", "Ocal", "Theta")


@dataclass(frozen=True)
class Call:
    """One occurrence of a result, and what it is given."""

    placeholder: sp.Dummy
    id: str
    arguments: Mapping[str, "Reading"]


@dataclass(frozen=True)
class Reading:
    """A formula as read, with a placeholder standing for each occurrence of a result.

    `guards` are parts that sympy has cancelled, such as x and 1/x in x/x: they can still be
    given a value, and must have one. `explicit` is False if the formula held O(...).
    `unsigned` are the symbols x of which it took |x|. If |u| or √(u²) has become u, then √u is a
    guard, since a value may yet make u negative.
    """

    shape: sp.Expr
    calls: tuple[Call, ...] = ()
    guards: tuple[sp.Expr, ...] = ()
    explicit: bool = True
    text: str = ""
    unsigned: frozenset[sp.Symbol] = frozenset()
    tree: Node = field(default=None, compare=False, repr=False)


def reading(node: Node, source: Source, scope: Scope) -> Reading:
    builder = _Builder(source, scope)
    shape = within_limits(builder.value(node))
    kept = set(sp.preorder_traversal(shape)) if builder.guards else set()
    guards = tuple(guard for guard in dict.fromkeys(builder.guards) if guard not in kept)
    text = source.excerpt(*span(node))
    for name in sorted(builder.bound & {x.name for x in shape.free_symbols}):
        notice(f"In {text}, {name} is an index, and outside its sum or integral another symbol.")
    unsigned = frozenset(builder.unsigned)
    return Reading(shape, tuple(builder.calls), guards, builder.explicit, text, unsigned, node)


def check_typed_power(base: sp.Expr, exponent: sp.Expr) -> None:
    """The limits on a power that the user writes, stricter than those on putting values in."""
    if not exponent.is_number or (exponent.is_Rational and abs(exponent) <= 1):
        return
    if not base.is_number:
        size = enclose(exponent)
        if max(size.lower, -size.upper) > limits.MAX_EXPONENT:
            raise BoundcalcError(
                f"the exponent is too large (the limit is {limits.MAX_EXPONENT:,})"
            )
    elif build.sign(base) in (1, -1):
        digits = enclose(exponent * sp.log(build.absolute(base)) / sp.log(10))
        if digits.lower > limits.MAX_DIGITS:
            raise build.too_large()
        if digits.upper < -limits.MAX_EXPONENT:
            raise BoundcalcError(f"the number is too small (the limit is 1e-{limits.MAX_EXPONENT})")


def _holds(node: Node, name: str) -> bool:
    tokens = node.scan_values(bool) if hasattr(node, "children") else [node]
    return any(x.type == "SYMBOL" and name in (x, *names.indices(x, {name})) for x in tokens)


def _has_value(guard: sp.Expr) -> bool:
    """Whether the declared signs of the symbols show it, given that its arguments have values."""
    return is_met(node_of(guard).domain(guard, lambda _: False), build.plain_signs)


def implies_value(term: sp.Expr, guard: sp.Expr) -> bool:
    """Whether the term has a value only where the guard has, as t^(−3/2) and 1/√t."""
    powers = term.atoms(sp.Pow)
    if term.has(guard) or guard in {1 / x for x in powers if build.sign(x.exp) == -1}:
        return True
    if not (guard.is_Pow and guard.exp.is_Rational):
        return False
    own = [x.exp for x in powers if x.base == guard.base]
    has_root = guard.exp.is_Integer or any(k.is_Rational and k.q > 1 for k in own)
    return has_root and (guard.exp.is_positive or any(build.sign(k) == -1 for k in own))


def signs_used(guard: sp.Expr, index: sp.Symbol, ends: tuple[sp.Expr, ...]) -> list[sp.Expr]:
    """√u for the limits and symbols whose signs give the guard a value. Values may change them."""
    used = (*ends, *sorted(guard.free_symbols - {index}, key=str))
    signed = (u for u in used if not u.is_number and build.plain_signs(u) <= NONNEGATIVE)
    return [sp.Pow(u, sp.S.Half, evaluate=False) for u in signed]


class _Builder:
    """A method for each rule. It returns the node's factors, so that a whole product is made at
    once: sympy would multiply out the 3(n − 1) of x/(3(n − 1)) if it met it alone.
    """

    def __init__(self, source: Source, scope: Scope) -> None:
        self.source, self.scope = source, scope
        self.calls: list[Call] = []
        self.guards: list[sp.Expr] = []
        self.unsigned: set[sp.Symbol] = set()
        self.indices: dict[str, sp.Symbol] = {}  # Of the sums that are open.
        self.bound: set[str] = set()  # Of all sums so far.
        self.explicit = True
        self.rising = True  # Whether a constant factor here changes the whole by one at most.

    def factors(self, node: Node) -> list[sp.Expr]:
        method: Callable[[Node], list[sp.Expr]] = getattr(self, "on_" + kind(node).lower())
        return method(node)

    def value(self, node: Node) -> sp.Expr:
        factors = self.factors(node)
        if len(factors) == 1:
            return factors[0]
        with self.blaming(node):
            return build.multiply(factors)

    @contextmanager
    def blaming(self, node: Node) -> Iterator[None]:
        """Point at `node` if a constructor refuses it."""
        try:
            yield
        except BoundcalcError as error:
            lead = (
                "This has no real value"
                if isinstance(error, Undefined)
                else "This cannot be worked out"
            )
            raise self.source.error(f"{lead}: {error}.", *span(node)) from None

    @contextmanager
    def without_orders(self, unless: bool = False) -> Iterator[None]:
        before, self.rising = self.rising, self.rising and unless
        yield
        self.rising = before

    def operand(self, node: Node) -> sp.Expr:
        with self.without_orders():
            return self.value(node)

    def power(self, base: sp.Expr, exponent: sp.Expr, node: Node) -> sp.Expr:
        with self.blaming(node):
            check_typed_power(base, exponent)
            result = build.power(base, exponent)
        if not exponent.is_Integer and build.sign(base) == -1:
            self.guards += [f for f in sp.Mul.make_args(result) if isinstance(f, MinusOneTo)]
        elif not exponent.is_Integer:
            self.guard_signs(result, base)
        has_roots = base.is_Symbol and (base.is_nonnegative or not self.indices)
        always_defined = build.sign(exponent) == 1 and (exponent.is_Integer or has_roots)
        if not always_defined and not base.is_number:
            self.guards += [f for f in sp.Mul.make_args(result) if f.is_Pow and not f.is_number]
        return result

    def log(self, argument: sp.Expr, node: Node) -> sp.Expr:
        with self.blaming(node):
            result = build.logarithm(argument)
        self.guards += [] if result.is_number else [result]
        return result

    def reciprocal(self, node: Node) -> list[sp.Expr]:
        with self.without_orders():
            return [self.power(factor, -sp.S.One, node) for factor in self.factors(node)]

    def on_number(self, token: Node) -> list[sp.Expr]:
        mantissa, _, scale = token.lower().partition("e")
        whole, _, decimals = mantissa.partition(".")
        if len(token) > limits.MAX_DIGITS:
            with self.blaming(token):
                raise build.too_large()
        digits, shift = sp.Integer(int(whole + decimals)), int(scale or 0) - len(decimals)
        if not shift:
            return [digits]
        scaled = self.power(sp.Integer(10), sp.Integer(shift), token)
        with self.blaming(token):
            return [build.multiply([digits, scaled])]

    def on_symbol(self, token: Node) -> list[sp.Expr]:
        name = token.value
        if name not in NUMBERS and not names.is_symbol(name):
            hint = " Another base is written log_3(n)." * name.startswith("log")
            message = f"{name} is no function, and cannot be the name of a symbol.{hint}"
            raise self.source.error(message, *span(token))
        if name in NUMBERS:
            return [NUMBERS[name]]
        if name in self.indices:
            return [self.indices[name]]
        held = [x for x in self.indices if x in names.indices(name, {x}) or names.hides(name, x)]
        if held and not self.scope.opaque:
            raise self.source.error(
                f"{name} is an entry of an unknown sequence, which only `prove` takes. Write its "
                f"formula in {min(held)} in its place.",
                *span(token),
            )
        self.guards.append(self.scope.symbol(name))
        return [self.scope.symbol(name)]

    def on_infinity(self, token: Node) -> list[sp.Expr]:
        message = (
            "A formula must be finite. Only the limit of a sum or an integral may be infinite."
        )
        raise self.source.error(message, *span(token))

    def on_binder(self, node: Node) -> list[sp.Expr]:
        sign, token, *limits, body = node.children
        name, record = token.value, node_named(sign.value)
        assert isinstance(record, Operator)
        if not names.is_symbol(name):
            raise self.source.error(
                f"{name} cannot be an index. Use one like t or k.", *span(token)
            )
        if any(_holds(limit, name) for limit in limits):
            message = f"{name} is the index, so it cannot stand in a limit. Rename the index."
            raise self.source.error(message, *span(node))
        low, high = map(self.limit, limits)
        typed = self.source.excerpt(*span(node))
        if name in self.indices:
            notice(f"In {typed}, {name} is this index, and not the outer one of the same name.")
        index = symbol(f"{name}#index{len(self.indices)}", record.index_signs(low, high))
        outer, guards, calls = self.indices, len(self.guards), len(self.calls)
        self.indices = outer | {name: index}
        term = self.operand(body)
        self.indices = outer
        self.bound.add(name)
        if self.calls[calls:]:
            message = "A result cannot stand in a sum or an integral. Write out its formula."
            raise self.source.error(message, *span(body))
        inner = body.children[1]
        is_open = sign == "prod" and not typed.startswith(("prod(", "Product"))
        if is_open and kind(inner) in ("run", "product") and not _holds(inner.children[-1], name):
            last = self.source.excerpt(*span(inner.children[-1]))
            notice(f"In {typed}, {last} was read as a part of each factor. Brackets say otherwise.")
        with self.blaming(node):
            result = record.build(index, term, low, high)
            self.guards[guards:] = self.closed(self.guards[guards:], record, index, term, low, high)
        if not isinstance(result, Binding):
            self.guards += [] if (low - high).is_number else [(low - high) ** -sp.S.Half]
            notice(f"{typed} is empty, as its limits are not in order. So it is {result}.")
        self.guards.append(result)
        return [result]

    def closed(self, guards: list[sp.Expr], record: Operator, *parts: sp.Expr) -> list[sp.Expr]:
        """The guards of a term, with others in the place of those that hold its index."""
        index, term, low, high = parts
        found = [x for x in guards if not x.has(index)]
        if self.scope.other_signs == ANY and not self.scope.opaque:
            return found  # A draft knows no signs yet, and is read again with them.
        lost = [x for x in guards if x.has(index) and not implies_value(term, x)]
        for guard in (x for x in lost if not _has_value(x)):
            if low.is_infinite or high.is_infinite or not record.is_discrete:
                raise BoundcalcError("a part that may have no value cancels in its term")
            found.append(record.build(index, guard, low, high))
        for guard in filter(_has_value, lost):
            found += signs_used(guard, index, (low,) if record.is_discrete else (low, high))
            if record.is_discrete and index.is_positive and not low.is_number:
                found.append(replaced(guard, {index: low}))  # A value may make it 0.
        return found

    def limit(self, node: Node) -> sp.Expr:
        found = [x.type for x in node.scan_values(lambda x: x.type not in ("OPEN", "CLOSE"))]
        if found in (["INFINITY"], ["PLUS", "INFINITY"], ["MINUS", "INFINITY"]):
            return -sp.oo if found[0] == "MINUS" else sp.oo
        return self.operand(node)

    def on_opaque(self, node: Node) -> list[sp.Expr]:
        """A real symbol that only holds its place: `verbatim` has the term."""
        head, _, *rest = node.children
        for argument in rest[:-1:2] if head not in ("named", "other") else ():
            self.operand(argument)
        return [symbol(self.source.excerpt(*span(node)), ANY)]

    def on_result(self, token: Node) -> list[sp.Expr]:
        return self.use(token, {})

    def on_call(self, node: Node) -> list[sp.Expr]:
        arguments = {}
        for keyword in node.children[2:-1:2]:
            name, sign, value = keyword.children
            if sign != "==" or name in arguments:
                problem = f"{name} is given twice" if sign == "==" else f"Write {name}=VALUE"
                raise self.source.error(f"{problem}.", *span(keyword))
            arguments[name.value] = reading(value, self.source, self.scope)
        return self.use(node.children[0], arguments)

    def use(self, token: Node, arguments: dict[str, Reading]) -> list[sp.Expr]:
        placeholder = sp.Dummy(re.sub(r"\W", "_", token.value), positive=True)
        self.calls.append(Call(placeholder, token.value, MappingProxyType(arguments)))
        return [placeholder]

    def on_sum(self, node: Node) -> list[sp.Expr]:
        first, *rest = node.children
        explicit, self.explicit = self.explicit, True
        terms = [self.value(first)]
        for sign, term in zip(rest[::2], rest[1::2], strict=True):
            factors = self.signed(sign, term)
            with self.blaming(term):
                terms.append(build.multiply(factors))
        if not self.explicit and any(term.as_coeff_Mul()[0] < 0 for term in terms):
            message = (
                "The constant of O(...) would matter beside a negative term. Give it a letter."
            )
            raise self.source.error(message, *span(node))
        self.explicit = self.explicit and explicit
        with self.blaming(node):
            return [build.add(terms)]

    def on_signed(self, node: Node) -> list[sp.Expr]:
        return self.signed(*node.children)

    def signed(self, sign: Node, node: Node) -> list[sp.Expr]:
        with self.without_orders(unless=sign == "+"):
            return self.factors(node) if sign == "+" else [-sp.S.One, *self.factors(node)]

    def on_product(self, node: Node) -> list[sp.Expr]:
        first, *rest = node.children
        factors = self.factors(first)
        for operator, operand in zip(rest[::2], rest[1::2], strict=True):
            factors += (
                self.factors(operand) if operator.type == "TIMES" else self.reciprocal(operand)
            )
        return factors

    def on_run(self, node: Node) -> list[sp.Expr]:
        return [factor for child in node.children for factor in self.factors(child)]

    def on_fraction(self, node: Node) -> list[sp.Expr]:
        return self.factors(node.children[1]) + self.reciprocal(node.children[2])

    def on_over(self, node: Node) -> list[sp.Expr]:
        return self.factors(node.children[0]) + self.reciprocal(node.children[2])

    def on_choose(self, node: Node) -> list[sp.Expr]:
        return [self.function("binomial", [*map(self.operand, node.children[::2])], node)]

    def on_factorial(self, node: Node) -> list[sp.Expr]:
        return [self.function("factorial", [self.operand(node.children[0])], node)]

    def on_extreme(self, node: Node) -> list[sp.Expr]:
        extreme = build.minimum if node.children[1].type == "MEET" else build.maximum
        return [extreme(*map(self.value, node.children[::2]))]

    def on_power(self, node: Node) -> list[sp.Expr]:
        base, _, exponent = node.children
        return [self.power(self.operand(base), self.operand(exponent), node)]

    def on_group(self, node: Node) -> list[sp.Expr]:
        opening, inner, *rest = node.children
        if len(rest) > 1:
            raise self.source.error(
                "Only min, max, log, kl and binomial take several arguments; a symbol before a "
                "bracket multiplies it.",
                *span(rest[0]),
            )
        if opening in BRACKETED:
            return [self.function(opening.value, [self.operand(inner)], node)]
        return self.factors(inner)

    def function(self, name: str, args: list[sp.Expr], node: Node) -> sp.Expr:
        record = node_named(name)
        assert record
        with self.blaming(node):
            result = record.build(*args)
        if name == "abs":
            self.unsigned.update(x for x in args if x in self.guards and x.is_Symbol)
            self.guard_signs(result)
        elif result.func is record.head and record.domain(result, lambda _: False) != EVERYWHERE:
            self.guards.append(result)
        return result

    def guard_signs(self, result: sp.Expr, base: sp.Expr | None = None) -> None:
        self.guards += build.sign_guards(result, base)

    def on_application(self, node: Node) -> list[sp.Expr]:
        name, arguments, script, exponents = application(node)
        with self.without_orders(unless=not exponents):
            result = self.apply(name, arguments, script, node)
        for exponent in exponents:
            with self.blaming(node):
                base = build.multiply(result)
            result = [self.power(base, self.operand(exponent), node)]
        return result

    def apply(self, token: Node, nodes: list[Node], index: Node, node: Node) -> list[sp.Expr]:
        name = token.value
        least = 2 if name in _EXTREMES or name == "pow" else names.arity(name)
        most = len(nodes) if name in _EXTREMES else least + (name == "log" and index is None)
        if not least <= len(nodes) <= most:
            wanted = (
                "two or more arguments"
                if name in _EXTREMES
                else ("one argument", "two arguments")[least - 1]
            )
            raise self.source.error(f"{name} takes {wanted}.", *span(node))
        if name in names.ORDER_LETTERS:
            return self.order(token, nodes[0])
        with self.without_orders(unless=name in _EXTREMES or name in _INDICES):
            args = [self.value(child) for child in nodes]
        second = args[-1] if len(args) > 1 else None if index is None else self.operand(index)
        if logs := logarithms(name):
            factors = args[:1]
            for log in logs:
                base = _BASES.get(log, second)
                below = [] if base is None else [self.power(self.log(base, node), -sp.S.One, node)]
                with self.blaming(node):
                    argument = build.multiply(factors) if factors[1:] else factors[0]
                factors = [self.log(argument, node), *below]
            return factors
        if name in _INDICES:
            root = self.power(_INDICES[name] if second is None else second, -sp.S.One, node)
            return [self.power(args[0], root, node)]
        if name in ("exp", "pow"):
            return [self.power(sp.E if name == "exp" else args[0], args[-1], node)]
        return [self.function(name, args, node)]

    def order(self, token: Node, argument: Node) -> list[sp.Expr]:
        typed = self.source.excerpt(*span(token))
        if "tilde" in token:
            message = (
                f"{typed}(...) hides logarithms that are not stated. Write them out in O(...)."
            )
        elif token not in _ORDERS:
            message = (
                f"Of the orders of growth only O(...) and Θ(...) are read. If {typed} is a "
                "symbol, put a * after it."
            )
        elif not self.rising:
            message = f"The constant of {typed}(...) would matter here. Give it a letter."
        else:
            self.explicit = False
            return self.factors(argument)
        raise self.source.error(message, *span(token))
