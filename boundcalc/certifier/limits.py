"""The limits that the facts of a draft put on one atom."""

from contextlib import suppress
from fractions import Fraction

from boundcalc.certifier.draft import Draft, atoms_of, collected_by, nested_atoms
from boundcalc.checker.calculus import range_of
from boundcalc.checker.polynomials import Atom, Polynomial, as_term, constant, scaled
from boundcalc.checker.terms import Assertion, Rejected, number


def limits_on(atom: Atom, power: Fraction | int, draft: Draft, turn: int) -> list[Polynomial]:
    """Limits on this power of the atom: upper ones if `turn` is 1, and lower ones if it is -1."""
    known, found = draft.known, []
    ends = [
        (value, k)
        for fact in draft.given
        for value, k, way in solved(fact, atom, draft)
        if way in (turn, 0)
    ]
    reach = range_of(atom.term, known.box, known.ring)
    end = reach.upper if turn == 1 else reach.lower
    if isinstance(end, Fraction) and max(abs(end.numerator), end.denominator) < 10**9:
        ends.append((constant(end), 1))
    for value, k in ends:
        with suppress(Rejected):
            exponent = number(Fraction(power) / k)
            limit = value if power == k else known.normal(("**", as_term(value), exponent))
            found += [limit] if limit not in found else []
    return found


def solved(
    fact: Assertion, atom: Atom, draft: Draft
) -> list[tuple[Polynomial, Fraction | int, int]]:
    """(v, k, way) if the fact says atomᵏ ≤ v for way 1, atomᵏ ≥ v for -1, or atomᵏ = v for 0."""
    known, term = draft.known, fact.difference[0]
    if fact.op == "!=":
        return []
    try:
        p = known.normal(term)
        if atom not in atoms_of(p) and not any(a.head == "sum" for a in atoms_of(p)):
            return []
        turn = 1
        if (
            any(k < 0 and a.head == "sum" for m in p for a, k in m)
            or len(collected_by(p, atom.__eq__)) > 2
        ):
            p, turn = _numerator(p, draft)
        groups = collected_by(p, atom.__eq__)
        powers = sorted((key[0][1] if key else 0, q) for key, q in groups.items())
        if len(powers) != 2 or atom in nested_atoms(*groups.values()):
            return []
        (j, b), (k, a) = powers
        is_apart = fact.op == "==" and len(draft.samples.signs(a)) == 1
        way = -turn * draft.side(a) or int(is_apart)
        if not way or (j and draft.side({((atom, j),): Fraction(1)}) != 1):
            return []
        value = draft.hoping(("/", as_term(scaled(b, -1)), as_term(a)))
    except Rejected:
        return []
    return [(value, k - j, 0 if fact.op == "==" else way)]


def _numerator(p: Polynomial, draft: Draft) -> tuple[Polynomial, int]:
    """The one long factor of `p`, and the sign of the others."""
    for m, c in draft.ring.factored(p).items():
        for atom, k in m:
            if atom.head == "sum" and k == 1:
                rest = tuple(power for power in m if power[0] != atom)
                if turn := draft.side({rest: c}):
                    return atom.args[0], turn
    return p, 1
