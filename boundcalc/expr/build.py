"""Guarded constructors: sympy's, without its guesses, its complex numbers or its endless powers."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy as sp

from boundcalc import limits
from boundcalc.errors import BoundcalcError
from boundcalc.expr.enclosure import Undefined, constant_sign, enclose, refine
from boundcalc.expr.node import node_of
from boundcalc.expr.relation import ANY, Signs, definite

_LARGEST_NUMBER = 10**limits.MAX_DIGITS
_LARGEST_EXPONENT = 10**600  # Enclosures of anything beyond take too many bits.
_LONGEST_FRACTION = 1000  # Digits up to which a power of a fraction is written out.
_LONGEST_RADICAND = 150  # Digits up to which sympy may factor a number to simplify its root.


class MinusOneTo(sp.Function):  # type: ignore[misc]
    """(−1)ᵏ for a whole k. sympy's own power would take it for a complex number."""

    nargs = 1
    is_real = True

    def doit(self, **hints: Any) -> sp.Expr:
        """sympy's own power, for a user."""
        return sp.Pow(-1, self.args[0].doit(**hints))

    def _sympystr(self, printer: Any) -> str:
        return str(printer.doprint(sp.Pow(-1, self.args[0], evaluate=False)))


def too_large() -> BoundcalcError:
    return BoundcalcError(f"the number is too large (the limit is {limits.MAX_DIGITS:,} digits)")


@lru_cache(maxsize=1 << 14)
def sign(expr: sp.Expr) -> int | None:
    """The sign that the constructors may use: of a constant, or of sums, products and powers.

    It looks into no other node, nor at a power whose base may not be positive, since `sign_guards`
    must be able to retrace what it took for granted. `facts` finds more. An exponential is positive
    where it has a value, which is not shown.
    """
    if expr.func is sp.exp or (expr.is_Pow and sign(expr.base) == 1):
        return 1
    if expr.is_number:
        return constant_sign(expr)
    if not (expr.is_Symbol or expr.is_Add or expr.is_Mul):
        return None
    return definite(node_of(expr).signs(expr, evident_signs))


def evident_signs(expr: sp.Expr) -> Signs:
    """`sign`, as a set."""
    found = sign(expr)
    return ANY if found is None else frozenset({found})


def plain_signs(expr: sp.Expr) -> Signs:
    """What the rules of all nodes make of the declared signs. No constructor may use it."""
    return evident_signs(expr) if expr.is_number else node_of(expr).signs(expr, plain_signs)


def linear(expr: sp.Expr, x: sp.Symbol) -> tuple[sp.Expr, sp.Expr] | None:
    """The a and b for which `expr` is a·x + b, if its form shows that it is."""

    def is_linear(part: sp.Expr) -> bool:
        holding = [arg for arg in part.args if arg.has(x)]
        if part.is_Add or (part.is_Mul and len(holding) == 1):
            return all(map(is_linear, holding))
        return bool(part == x)

    return (expr.diff(x), expr.xreplace({x: sp.S.Zero})) if is_linear(expr) else None


def sign_guards(result: sp.Expr, base: sp.Expr | None = None) -> list[sp.Expr]:
    """√u for each u that was taken as positive to make `result`, a modulus or a root of `base`."""
    powers = (f.as_base_exp() for f in sp.Mul.make_args(result) if f.func is not sp.Abs)
    return [
        sp.Pow(u, sp.S.Half, evaluate=False)
        for u, exponent in powers
        if u != base and not u.is_number and (not exponent.is_Rational or exponent.is_odd)
    ]


def add(terms: Iterable[sp.Expr]) -> sp.Expr:
    terms = list(terms)
    _check_work({term.as_coeff_Mul(rational=True)[0].q for term in terms})
    return _checked(sp.Add(*terms))


def multiply(factors: Iterable[sp.Expr]) -> sp.Expr:
    factors = list(factors)
    _check_work(factor.as_coeff_Mul(rational=True)[0] for factor in factors)
    radicands = [f.base for p in factors for f in sp.Mul.make_args(p) if _is_radical(f)]
    if sum(map(_digits, set(radicands))) > _LONGEST_RADICAND:
        # sympy would gather them under one root, and factor the product.
        parts = [f for p in factors for f in sp.Mul.make_args(p)]
        factors = [_held(*f.args) if _is_radical(f) else f for f in parts]
    return _checked(_cancel_logs(sp.Mul(*factors)))


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """`base**exponent`. A power of numbers too long to write out is kept as a power."""
    base, exponent = sp.S(base), sp.S(exponent)
    if base is sp.E:
        return exponential(exponent)
    if sign(base) == 0:
        if sign(exponent) == 1:
            return sp.S.Zero
        raise Undefined(
            "it divides by zero"
            if sign(exponent) == -1
            else "it raises zero to a power that is not positive"
        )
    if not exponent.is_Integer and sign(base) == -1:
        if any("#" in x.name for x in exponent.free_symbols):  # The name of an index has that mark.
            return multiply([MinusOneTo(exponent, evaluate=False), power(-base, exponent)])
        raise Undefined("it takes a root or a fractional power of a negative number")
    _check_exponent(exponent)
    _check_degree(base)
    if base.is_Rational and exponent.is_Rational:
        return _rational_power(base, exponent)
    if base.func is sp.exp:
        return exponential(multiply([base.exp, exponent]))
    if base.is_Pow and (sign(base.base) == 1 or exponent.is_Integer):
        return power(base.base, multiply([base.exp, exponent]))
    if base.is_Mul and exponent.is_Rational:
        # sympy splits these off too, but unguarded and after a slow look at the other factors.
        free = [absolute(f) for f in base.args if sign(f) == 1 or _is_radix(f)]
        if free:
            rest = sp.Mul(*(sign(f) if sign(f) == 1 or _is_radix(f) else f for f in base.args))
            return multiply(power(factor, exponent) for factor in [*free, rest])
    return sp.Pow(base, exponent)


def exponential(x: sp.Expr) -> sp.Expr:
    _check_exponent(x)
    # sympy turns exp(k log b) into b^k, and would write that out however long it is.
    powers, others = [], []
    for term in sp.Add.make_args(x):
        logs = [f for f in sp.Mul.make_args(term) if f.func is sp.log]
        if len(logs) == 1 and (term / logs[0]).is_Rational:
            powers.append(power(logs[0].args[0], term / logs[0]))
        else:
            others.append(term)
    rest = sp.Add(*others)
    if any(map(_is_long_power_in_log, rest.atoms(sp.Mul))):
        raise too_large()
    return multiply([*powers, sp.exp(rest)])


def logarithm(x: sp.Expr) -> sp.Expr:
    found = sign(x)
    if found in (0, -1):
        raise Undefined(f"it takes the logarithm of {'a negative number' if found else 'zero'}")
    _check_degree(x)
    return sp.log(x)


def ceiling(x: sp.Expr) -> sp.Expr:
    return _rounded(sp.ceiling, x)


def floor(x: sp.Expr) -> sp.Expr:
    return _rounded(sp.floor, x)


def absolute(x: sp.Expr) -> sp.Expr:
    found = sign(x)
    return sp.Abs(x, evaluate=False) if found is None else found * x


def minimum(*args: sp.Expr) -> sp.Expr:
    """The least of `args`. Only constants are compared, and only for certain."""
    return _extreme(sp.Min, -1, args)


def maximum(*args: sp.Expr) -> sp.Expr:
    """The greatest of `args`. Only constants are compared, and only for certain."""
    return _extreme(sp.Max, 1, args)


def shown_base(base: sp.Expr) -> sp.Expr:
    """The base of a power as people write it, without what keeps sympy from working it out."""
    is_held = base.func is sp.Max and base.is_number and len(base.args) == 2 and base.args[0] == 0
    return base.args[1] if is_held and base.args[1].is_Rational else base


@lru_cache(maxsize=1 << 16)
def measure(expr: sp.Expr) -> tuple[int, int]:
    """The number of nodes and the depth, in time that does not count a shared part twice."""
    inner = [measure(arg) for arg in expr.args]
    return 1 + sum(size for size, _ in inner), 1 + max((depth for _, depth in inner), default=0)


def _held(base: sp.Rational, exponent: sp.Rational) -> sp.Expr:
    # Pow(..., evaluate=False) would not do: sympy works it out as soon as it is multiplied.
    return sp.Pow(sp.Max(0, base, evaluate=False), exponent)


def _digits(x: sp.Rational) -> Fraction:
    return Fraction(math.log10(max(abs(x.p), x.q)))


def _rational_power(base: sp.Rational, exponent: sp.Rational) -> sp.Expr:
    if base.p < 0:
        return (-1) ** (exponent.p % 2) * _rational_power(-base, exponent)
    if 1 < exponent.q <= max(base.p, base.q).bit_length():
        (p, p_exact), (q, q_exact) = (sp.integer_nthroot(k, exponent.q) for k in (base.p, base.q))
        if p_exact and q_exact:
            base, exponent = sp.Rational(p, q), sp.Integer(exponent.p)
    longest = limits.MAX_DIGITS if 1 in (base.p, base.q) else _LONGEST_FRACTION
    too_long = abs(exponent) > 1 and _digits(base) * abs(exponent.p) > longest * exponent.q
    too_hard = _digits(base) * (exponent.q - 1) > _LONGEST_RADICAND
    return _held(base, exponent) if too_long or too_hard else sp.Pow(base, exponent)


def _is_radical(factor: sp.Expr) -> bool:
    return bool(factor.is_Pow and factor.base.is_Rational and factor.exp.is_Rational)


def _is_radix(factor: sp.Expr) -> bool:
    """Whether sympy would work out a power of this factor digit by digit."""
    return bool(factor.is_Rational and factor != -1) or _is_radical(factor)


def _is_long_power_in_log(product: sp.Expr) -> bool:
    """Whether this is k log(b) with a b^k too long to write out, as sympy's exp may try to."""
    inside = [x for f in product.args if f.func is sp.log for x in sp.Mul.make_args(f.args[0])]
    digits = sum(_digits(x if x.is_Rational else x.base) for x in inside if _is_radix(x))
    return bool(abs(product.as_coeff_Mul()[0]) * digits > limits.MAX_WORKING_DIGITS)


def _check_exponent(exponent: sp.Expr) -> None:
    if exponent.is_Rational:
        size = abs(exponent.p) // exponent.q
    elif exponent.is_number:
        found = enclose(exponent)
        size = max(found.lower, -found.upper)
    else:
        _check_degree(exponent)
        return
    if size > _LARGEST_EXPONENT:
        raise too_large()


def _check_degree(operand: sp.Expr) -> None:
    """To learn the sign of 1 + p(x), sympy multiplies p out and looks for its roots."""
    for factor in sp.Mul.make_args(operand):
        shift, rest = factor.as_coeff_Add()
        is_hard = shift != 0 and _degree(rest) > limits.MAX_DEGREE and rest.has(sp.Add)
        if is_hard and len(rest.free_symbols) == 1:
            raise BoundcalcError(
                f"the polynomial inside has too high a degree (the limit is {limits.MAX_DEGREE})"
            )


@lru_cache(maxsize=1 << 14)
def _degree(expr: sp.Expr) -> int:
    if expr.is_Add or expr.is_Mul:
        degrees = list(map(_degree, expr.args))
        return max(degrees) if expr.is_Add else sum(degrees)
    if expr.is_Pow and expr.exp.is_Integer:
        return abs(int(expr.exp)) * _degree(expr.base)
    return int(expr.is_Symbol)


def _check_work(numbers: Iterable[sp.Rational | int]) -> None:
    """Refuse beforehand to multiply numbers whose product is far past the limit."""
    if sum(_digits(sp.S(number)) for number in numbers) > 10 * limits.MAX_DIGITS:
        raise too_large()


def _checked(expr: sp.Expr) -> sp.Expr:
    for term in sp.Add.make_args(expr):
        coefficient = term.as_coeff_Mul(rational=True)[0]
        if max(abs(coefficient.p), coefficient.q) > _LARGEST_NUMBER:
            raise too_large()
    return expr


def _cancel_logs(product: sp.Expr) -> sp.Expr:
    """Work out log(8)/log(2), which sympy leaves standing."""
    factors = sp.Mul.make_args(product)
    above = [f for f in factors if f.func is sp.log and f.args[0].is_Rational]
    below = [f for f in factors if above and f.is_Pow and f.exp == -1 and f.base.func is sp.log]
    for ratio in (top * bottom for top in above for bottom in below if bottom.is_number):
        exact = enclose(ratio).exact
        if exact is not None:
            return product / ratio * sp.Rational(exact)
    return product


def _rounded(function: type[sp.Function], x: sp.Expr) -> sp.Expr:
    if x.is_Rational or x.func in (sp.ceiling, sp.floor):
        return function(x) if x.is_Rational else x
    standing = function(x, evaluate=False)
    if not x.is_number:
        return standing
    exact = refine(standing, None, lambda found: found.exact is not None).exact
    return standing if exact is None else _checked(sp.Rational(exact))


def _extreme(function: type[sp.Expr], better: int, args: Iterable[sp.Expr]) -> sp.Expr:
    flat = [x for arg in map(sp.S, args) for x in (arg.args if arg.func is function else [arg])]
    kept = []
    best: sp.Expr | None = None
    for x in dict.fromkeys(flat):
        order = constant_sign(x - best) if best is not None and x.is_number else None
        if x.is_number and (best is None or order == better):
            best = x
        elif order is None:
            kept.append(x)
    kept += [] if best is None else [best]
    return kept[0] if len(kept) == 1 else function(*kept, evaluate=False)
