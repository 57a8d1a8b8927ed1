r"""From a syntax tree to a term of the checker, with nothing simplified and no use of sympy.

The tree is one that `builder` has accepted. A function that the checker does not know, O(...)
among them, keeps its name, so that the checker refuses to read the term.

>>> from boundcalc.checker.terms import write
>>> from boundcalc.syntax.read.reader import read
>>> write(verbatim(read(r"\frac{x}{x} + 0.5 \sqrt[3]{x^3} \log_2 8").tree, {}))
'x/x + 0.5*(x**3)**(1/3)*(log(8)/log(2))'
"""

from collections.abc import Mapping
from decimal import Decimal

from boundcalc.checker.opaque.spelling import sealed
from boundcalc.checker.terms import INFINITY, Term, substituted
from boundcalc.syntax.read.grammar import Node, kind
from boundcalc.syntax.read.notation import BASES, BRACKETED, INDICES, application, logarithms

CONSTANTS: dict[str, Term] = {"e": ("exp", 1), "pi": ("pi",)}
_NAMES = {"min": "Min", "max": "Max", "abs": "Abs", "MEET": "Min", "JOIN": "Max"}
_LARGEST_SCALE = 9999  # The checker reads four digits after the e of a number.

Results = Mapping[str, Term]


def verbatim(node: Node, results: Results) -> Term:
    """`results` has the bound of each result that the formula names."""

    def term(part: Node) -> Term:
        return verbatim(part, results)

    match kind(node), getattr(node, "children", None):
        case "NUMBER", _:
            return numeral(node.value)
        case "SYMBOL", _:
            return CONSTANTS.get(node.value, str(node.value))
        case "INFINITY", _:
            return INFINITY
        case "binder", [sign, index, low, high, body]:
            return (str(sign), term(body), str(index), term(low), term(high))
        case "RESULT", _:
            return results[node.value]
        case "call", [name, _, *rest]:
            keywords = (keyword.children for keyword in rest[:-1:2])
            return substituted(results[name.value], {x.value: term(v) for x, _, v in keywords})
        case "sum", [first, *rest]:
            pairs = zip(rest[::2], rest[1::2], strict=True)
            return ("+", term(first), *(_signed(sign, term(part)) for sign, part in pairs))
        case "signed", [sign, part]:
            return _signed(sign, term(part))
        case "product", [first, *rest] if kind(first) == "signed":
            sign, first = first.children  # -a*b is -(a*b)
            return _signed(sign, _product(first, rest, results))
        case "product", [first, *rest]:
            return _product(first, rest, results)
        case "run", [*factors]:
            return ("*", *map(term, factors))
        case ("fraction", [_, above, below]) | ("over", [above, _, below]):
            return ("/", term(above), term(below))
        case "choose", [above, _, below]:
            return ("binomial", term(above), term(below))
        case "factorial", [inner, _]:
            return ("factorial", term(inner))
        case "opaque", [head, _, *rest]:
            return sealed(head.value, *map(term, rest[:-1:2]))
        case "extreme", [*parts]:
            return (_NAMES[parts[1].type], *map(term, parts[::2]))
        case "power", [base, _, exponent]:
            is_exp = kind(base) == "SYMBOL" and base.value == "e"
            return ("exp", term(exponent)) if is_exp else ("**", term(base), term(exponent))
        case "group", [opening, inner, _]:
            is_function = opening.value in BRACKETED
            return _function(opening.value, [term(inner)], None) if is_function else term(inner)
    name, arguments, script, exponents = application(node)
    index = None if script is None else term(script)
    found = _function(name.value, [*map(term, arguments)], index)
    for exponent in exponents:
        found = ("**", found, term(exponent))
    return found


def numeral(text: str) -> Term:
    """A number in decimal notation, such as 12, 0.5 or -1e-3."""
    if text.startswith("-"):
        return ("-", numeral(text[1:]))
    if text.isdigit():
        return int(text)
    if abs(Decimal(text).adjusted()) <= _LARGEST_SCALE:
        return Decimal(text)
    mantissa, _, scale = text.lower().partition("e")
    return ("*", numeral(mantissa), ("**", 10, numeral(scale.removeprefix("+"))))


def _signed(sign: Node, term: Term) -> Term:
    return ("-", term) if sign.type == "MINUS" else term


def _product(first: Node, rest: list[Node], results: Results) -> Term:
    """From left to right: a*b/c*d is ((a*b)/c)*d."""

    def factors(node: Node) -> list[Term]:
        return [verbatim(x, results) for x in (node.children if kind(node) == "run" else [node])]

    def joined(terms: list[Term]) -> Term:
        return ("*", *terms) if terms[1:] else terms[0]

    found = factors(first)
    for operator, operand in zip(rest[::2], rest[1::2], strict=True):
        if operator.type == "TIMES":
            found += factors(operand)
        else:
            found = [("/", joined(found), joined(factors(operand)))]
    return joined(found)


def _function(name: str, args: list[Term], index: Term | None) -> Term:
    if logs := logarithms(name):
        found = args[0]
        for log in logs:
            base = BASES.get(log, args[1] if args[1:] else index)
            found = ("log", found) if base is None else ("/", ("log", found), ("log", base))
        return found
    if name == "cbrt" or (name == "sqrt" and index is not None):
        return ("**", args[0], ("/", 1, INDICES[name] if index is None else index))
    return ("**" if name == "pow" else _NAMES.get(name, name), *args)
