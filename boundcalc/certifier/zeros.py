"""Values of a symbol at which a polynomial in functions of it may vanish. They are only guesses."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from boundcalc.certifier.algebra import coefficients, factorised
from boundcalc.certifier.draft import Draft, atoms_of, collected_by, names_in, power_step, unit
from boundcalc.certifier.functions import logarithms
from boundcalc.checker.polynomials import Atom, Polynomial, add, as_term, scaled
from boundcalc.checker.terms import Rejected, Term, minus, number, times

_INVERSES = {"log": "exp", "exp": "log"}
_DEEPEST = 5


def zeros(p: Polynomial, x: str, draft: Draft, depth: int = 0) -> Iterator[Term]:
    for atom, k in next(iter(draft.ring.factored(p)), ()) if depth < _DEEPEST else ():
        if k < 0 or x not in names_in(atom) or atom.head == "exp":
            continue
        if atom.head == "symbol":
            yield 0
        elif atom.head == "log":
            yield from _where(as_term(atom.args[0]), 1, x, draft, depth)
        elif atom.head == "sum":
            for factor, _ in (factorised(atom.args[0], draft.ring) or (0, [(atom.args[0], 1)]))[1]:
                with suppress(Rejected):
                    yield from _of_factor(factor, x, draft, depth)


def _where(a: Term, b: Term, x: str, draft: Draft, depth: int) -> Iterator[Term]:
    with suppress(Rejected):
        yield from zeros(draft.hoping(minus(a, b)), x, draft, depth + 1)


def _of_factor(p: Polynomial, x: str, draft: Draft, depth: int) -> Iterator[Term]:
    """Solve for the one atom that holds x, or else undo the exponentials or the logarithms."""
    moving = [atom for atom in atoms_of(p) if x in names_in(atom)]
    groups = collected_by(p, lambda atom: atom in moving and atom.head == "exp")
    if len(moving) == 1:
        atom = moving[0]
        for value in _values_of(atom, p, draft):
            if atom.head == "symbol":
                yield as_term(draft.hoping(value))
            elif atom.head in ("log", "exp", "sum"):
                inner = (_INVERSES[atom.head], value) if atom.head != "sum" else value
                yield from _where(as_term(atom.args[0]), inner, x, draft, depth)
    elif len(groups) == 2:
        (m, a), (n, b) = groups.items()
        ratio = ("/", as_term(scaled(b, -1)), as_term(a))
        exponent = ("log", ("/", as_term(unit(m)), as_term(unit(n))))
        yield from _where(exponent, ("log", ratio), x, draft, depth)
    else:
        for a, u, v in logarithms(p):
            b = add(draft.hoping(times([as_term(a), ("log", ("/", v, u))])), p, -1)
            if not any(x in names_in(atom) for atom in atoms_of(a, b)):
                level = ("exp", ("/", as_term(b), as_term(a)))
                yield from _where(v, times([u, level]), x, draft, depth)


def _values_of(atom: Atom, p: Polynomial, draft: Draft) -> Iterator[Term]:
    """Those at which p vanishes, if it has two powers of the atom or is a quadratic in one."""
    rows = {k: as_term(q) for k, q in enumerate(coefficients(p, atom)) if q}
    roots: list[Term] = []
    if len(rows) == 2:
        roots = [("/", ("-", rows[min(rows)]), rows[max(rows)])]
    elif rows.keys() == {0, 1, 2}:
        c, b, a = rows.values()
        square = draft.known.normal(minus(("**", b, 2), times([4, a, c])))
        root = ("sqrt", as_term(square))
        if draft.samples.side(square) == 1:
            roots = [("/", minus(r, b), times([2, a])) for r in (root, ("-", root))]
    for value in roots:
        k = power_step(p, atom) * (max(rows) - min(rows) if len(rows) == 2 else 1)
        if atom.head == "log" or k == 1 or any(y >= 0 for y in draft.samples.values(value)):
            yield value if k == 1 else ("**", value, number(1 / Fraction(k)))
