"""Steps of algebra: factors, like terms, powers of a known difference, and completed squares."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial

from sympy import QQ
from sympy.polys.rings import ring as polynomial_ring

from boundcalc.certifier.draft import (
    Attempts,
    Draft,
    Inference,
    Show,
    Target,
    atoms_of,
    collected_by,
    is_constant,
    is_exponential,
    names_in,
    nested_atoms,
    not_negative,
    power_step,
    unit,
)
from boundcalc.certifier.limits import limits_on
from boundcalc.certifier.splitting import by_cases
from boundcalc.checker.polynomials import (
    ONE,
    Atom,
    Monomial,
    Polynomial,
    Ring,
    add,
    as_term,
    collected,
    merged,
    scaled,
    single,
)
from boundcalc.checker.terms import POSITIVE, Rejected, Term, number, symbols, times, write

Row = tuple[int, ...]  # The exponents of a monomial.
Piece = tuple[Term, Polynomial]  # A weight that is not negative, and what it multiplies.

_MOST_FACTORED = 120  # Terms times atoms.
_HIGHEST_DEGREE = 12


def by_cancelling(target: Target, show: Show) -> Attempts:
    """Take out the common factors and the denominators, and show the sign of each."""
    ring = target.draft.ring
    for m, c in ring.factored(target.slack).items():
        # A factor e is better left with the exponential that it came from.
        moving = [k for atom, k in m if atom.head != "exp" or not is_constant(atom)]
        if moving not in ([], [1]):
            factors = [(atom.args[0] if atom.head == "sum" else single(atom), k) for atom, k in m]
            yield partial(_by_factors, target, show, c, factors)


def by_factorising(target: Target, show: Show) -> Attempts:
    factors = factorised(target.slack, target.draft.ring)
    if factors and sum(k for _, k in factors[1]) > 1:
        yield partial(_by_factors, target, show, *factors)


def factorised(p: Polynomial, ring: Ring) -> tuple[Fraction, list[tuple[Polynomial, int]]] | None:
    """Over the rationals, as a polynomial in roots of its atoms. None if it is long."""
    steps = {atom: power_step(p, atom) for atom in atoms_of(p)}
    rows = {tuple(int(dict(m).get(a, 0) / k) for a, k in steps.items()): c for m, c in p.items()}
    degrees = [degree for row in rows for degree in row]
    if len(p) * len(steps) > _MOST_FACTORED or not degrees:
        return None
    if min(degrees) < 0 or max(degrees) > _HIGHEST_DEGREE:
        return None
    ring.spend(10 * len(degrees))
    content, factors = _factors(tuple(rows.items()))

    def monomial(row: Row) -> Monomial:
        return merged((), tuple((a, k * steps[a]) for a, k in zip(steps, row, strict=True)))

    return content, [({monomial(row): c for row, c in f.items()}, k) for f, k in factors]


@lru_cache(maxsize=1024)
def _factors(
    terms: tuple[tuple[Row, Fraction], ...],
) -> tuple[Fraction, list[tuple[dict[Row, Fraction], int]]]:
    columns = list(zip(*(row for row, _ in terms), strict=True))
    if all(min(column) == 0 for column in columns) and any(sum(column) == 1 for column in columns):
        return Fraction(1), [(dict(terms), 1)]  # It is linear in an atom that only one term has.
    domain, *_ = polynomial_ring([f"x{i}" for i in range(len(columns))], QQ)
    content, factors = domain({row: QQ(*c.as_integer_ratio()) for row, c in terms}).factor_list()
    found = [({row: _fraction(c) for row, c in f.items()}, k) for f, k in factors]
    return _fraction(content), found


def _fraction(c: Fraction) -> Fraction:
    return Fraction(int(c.numerator), int(c.denominator))


def _by_factors(
    target: Target, show: Show, c: Fraction, factors: Sequence[tuple[Polynomial, Fraction | int]]
) -> Inference:
    draft, above, below = target.draft, list[Term](), list[Term]()
    signed, open_factors = [], []
    for p, k in factors:
        if k.denominator > 1 or k % 2 == 0:
            signed.append((p, k))
        elif turn := draft.samples.side(p):
            signed.append((scaled(p, turn), k))
            c *= turn
        else:
            open_factors.append((p, k))
    if open_factors[1:]:  # They change sign together.
        first = min((p for p, _ in open_factors), key=len)
        return by_cases(draft, target.claim, show, *not_negative(first)[::2])
    if c < 0 or open_factors:
        raise Rejected("its factors do not have the sign that it needs")
    for p, k in sorted(signed, key=lambda factor: len(factor[0])):
        is_strict = target.strict or k < 0
        if k.denominator == 1 and k % 2:
            draft = show(draft, not_negative(p, is_strict))
        elif is_strict and 0 in draft.known.polynomial_signs(p):
            draft = show(draft, not_negative(scaled(p, draft.samples.side(p) or 1), strict=True))
        power = as_term(p) if abs(k) == 1 else ("**", as_term(p), number(max(k, -k)))
        (above if k > 0 else below).append(power)
    top = times([c.numerator, *above])
    term = (
        top if times([c.denominator, *below]) == 1 else ("/", top, times([c.denominator, *below]))
    )
    return draft.closed(target.claim, "sum", terms=[write(term)])


def by_pieces(target: Target, show: Show, pieces: Sequence[Piece], factor: Term = 1) -> Inference:
    """factor·slack = Σ weight·piece, and each piece is shown not to be negative."""
    draft, pieces = target.draft, [piece for piece in pieces if piece[1]]
    if any(-1 in draft.samples.signs(p) for _, p in pieces):
        raise Rejected("a piece is negative at a sample")
    if target.strict:
        draft = _with_margin(draft, show, pieces)
    for _, p in pieces:
        draft = show(draft, not_negative(p))
    terms = [write(times([weight, as_term(p)])) for weight, p in pieces]
    data = {} if factor == 1 else {"factor": write(factor)}
    return draft.closed(target.claim, "sum", terms=terms, **data)


def _with_margin(draft: Draft, show: Show, pieces: Sequence[Piece]) -> Draft:
    known = draft.known
    ranked = sorted(pieces, key=lambda piece: known.polynomial_signs(piece[1]) != POSITIVE)
    for p in [p for weight, p in ranked if known.signs(weight) == POSITIVE][:3]:
        with suppress(Rejected):
            return show(draft, not_negative(p, strict=True))
    raise Rejected("no piece is positive")


def by_groups(target: Target, show: Show) -> Attempts:
    """Collect the terms that depend on some symbols in the same way."""
    draft, atoms = target.draft, atoms_of(target.slack)
    names = symbols(*(atom.term for atom in atoms))
    tied = symbols(*(a.term for a in atoms if a.head != "symbol"))
    tied |= symbols(*(fact.difference[0] for fact in draft.given))
    seen = []
    choices = (names - tied, *({x} for x in sorted(names) if len(names) > 1))
    kinds: list[Callable[[Atom], bool]] = [partial(_mentions, chosen) for chosen in choices]
    for is_key in (*kinds, is_exponential):
        groups = collected_by(target.slack, is_key)
        turns = [draft.side(unit(key)) for key in groups]
        if len(groups) > 1 and all(turns) and groups not in seen:
            seen.append(groups)
            pieces = zip(groups.items(), turns, strict=True)
            weighted = [(as_term(unit(key, turn)), scaled(p, turn)) for (key, p), turn in pieces]
            yield partial(by_pieces, target, show, weighted)


def _mentions(names: set[str], atom: Atom) -> bool:
    return not names.isdisjoint(names_in(atom))


def coefficients(p: Polynomial, atom: Atom) -> list[Polynomial]:
    """Those of p as a polynomial in a root of the atom, or none if it is no short one."""
    step = power_step(p, atom)
    by_power = {
        int(key[0][1] / step) if key else 0: q for key, q in collected_by(p, atom.__eq__).items()
    }
    if not 0 <= min(by_power, default=-1) <= max(by_power) <= _HIGHEST_DEGREE:
        return []
    return [by_power.get(k, {}) for k in range(max(by_power) + 1)]


def _free_atoms(p: Polynomial) -> Iterator[Atom]:
    """Those that stand inside no other come first."""
    inner = set(nested_atoms(*(arg for atom in atoms_of(p) for arg in atom.args)))
    return (a for a in sorted(atoms_of(p), key=inner.__contains__) if not is_constant(a))


def by_expansion(target: Target, show: Show) -> Attempts:
    """Where L ≤ w, expand in powers of w − L. Where also w ≤ U, use the Bernstein basis."""
    draft = target.draft
    for atom in _free_atoms(target.slack):
        if len(rows := coefficients(target.slack, atom)) < 2:
            continue
        step = power_step(target.slack, atom)
        lows, highs = (limits_on(atom, step, draft, turn) for turn in (-1, 1))
        ranges = [(low, high) for low in lows for high in (None, *highs) if low or high]
        for low, high in [*ranges, *((None, high) for high in highs if not lows)][:6]:
            yield partial(_by_basis, target, show, single(atom, step), rows, low, high)


def _by_basis(
    target: Target,
    show: Show,
    w: Polynomial,
    rows: Sequence[Polynomial],
    low: Polynomial | None,
    high: Polynomial | None,
) -> Inference:
    """With s = w − L and t = U − w, (U − L)·w = U·s + L·t and U − L = s + t."""
    draft, degree = target.draft, len(rows) - 1
    multiply = draft.ring.multiply
    if low is not None and high is not None:
        gaps, above, below = [add(w, low, -1), add(high, w, -1)], (high, low), (ONE, ONE)
    elif low is not None:
        gaps, above, below = [add(w, low, -1), ONE], (ONE, low), ({}, ONE)
    else:
        assert high is not None
        gaps, above, below = [add(high, w, -1), ONE], (scaled(ONE, -1), high), ({}, ONE)

    def stepped(form: list[Polynomial], linear: tuple[Polynomial, Polynomial]) -> list[Polynomial]:
        """A form in s and t, by its coefficients from the highest power of t, times a·s + b·t."""
        pairs = zip([{}, *form], [*form, {}], strict=True)
        return [add(multiply(p, linear[0]), multiply(q, linear[1])) for p, q in pairs]

    form, scale = [rows[-1]], [ONE]
    for row in reversed(rows[:-1]):  # Horner's rule.
        scale = stepped(scale, below)
        pairs = zip(stepped(form, above), scale, strict=True)
        form = [add(p, multiply(row, q)) for p, q in pairs]
    if any(-1 in draft.samples.signs(p) for p in form):
        raise Rejected("a coefficient is negative at a sample")
    for gap in gaps:
        draft = show(draft, not_negative(gap))
    factor: Term = 1
    if below[0]:
        draft = show(draft, not_negative(width := add(gaps[0], gaps[1]), strict=True))
        factor = _power(width, degree)
    pieces = [
        (times([_power(gaps[0], i), _power(gaps[1], degree - i)]), p) for i, p in enumerate(form)
    ]
    return by_pieces(Target(target.claim, target.slack, draft), show, pieces, factor)


def _power(p: Polynomial, k: int) -> Term:
    return 1 if not k or p == ONE else as_term(p) if k == 1 else ("**", as_term(p), k)


def by_completing_the_square(target: Target, show: Show) -> Attempts:
    """4a·(a·w² + b·w + c) = (2a·w + b)² + 4ac − b²"""
    draft, multiply = target.draft, target.draft.ring.multiply
    for atom in _free_atoms(target.slack):
        if len(rows := coefficients(target.slack, atom)) == 3 and rows[1]:
            c, b, a = rows
            w = single(atom, power_step(target.slack, atom))
            base = add(b, multiply(a, w), 2)
            rest = collected(
                [*scaled(multiply(a, c), 4).items(), *scaled(multiply(b, b), -1).items()]
            )
            if draft.samples.side(a) == draft.samples.side(rest) == 1:
                yield partial(_by_square, target, show, a, base, rest)


def _by_square(
    target: Target, show: Show, a: Polynomial, base: Polynomial, rest: Polynomial
) -> Inference:
    draft = show(target.draft, not_negative(a, strict=True))
    draft = show(draft, not_negative(rest, target.strict))
    terms = [write(("**", as_term(base), 2)), *([write(as_term(rest))] if rest else [])]
    return draft.closed(target.claim, "sum", terms=terms, factor=write(as_term(scaled(a, 4))))
