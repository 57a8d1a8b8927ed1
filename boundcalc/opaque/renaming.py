"""Plain symbols that stand for opaque terms: a_t for an entry, and wnorm for ‖w‖.

A sequence has its letter's name with a _ at the end, since w and the w of w_t are two things.

>>> from boundcalc.checker.terms import read_term, write
>>> terms = [read_term("entry(a, t + 1) - a_t + norm(w - a0)*wnorm")]
>>> write(Renaming(terms).of(terms[0]))
'entry(a_, t + 1) - entry(a_, t) + norm(w - entry(a_, 0))*norm(w)'
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from boundcalc.checker.opaque.spelling import BINDING, having, opened, sealed, within
from boundcalc.checker.terms import Term, symbols
from boundcalc.errors import BoundcalcError
from boundcalc.syntax import names


def norm_name(x: str) -> str | None:
    """The symbol that the norm of one plain symbol is where nothing is opaque: wnorm2 for ‖w‖₂."""
    _, v, *label = opened(x)
    label = [opened(each)[1] if opened(each) else each for each in label]
    if not isinstance(v, str) or opened(v) or not all(isinstance(i, str | int) for i in label):
        return None
    parts = names.parts(v)
    subscripts = (*parts.subscripts, *map(str, label))
    return replace(parts, marks=(*parts.marks, "norm"), subscripts=subscripts).name


def _letter(name: str) -> str:
    return replace(names.parts(name), subscripts=()).name


class Renaming:
    def __init__(self, terms: Sequence[Term], sequences: Iterable[str] = ()) -> None:
        found = within(*terms)
        self.bound = {opened(x)[2] for x in having(BINDING, found)}
        plain = [x for x in found if not opened(x)]
        indices = {x: {*names.indices(x, self.bound)} for x in plain}
        shared = Counter(_letter(x) for x in plain if indices[x] & {*plain})
        self.sequences = {
            *sequences,
            *(_letter(opened(x)[1]) for x in having(["entry"], found)),
            *(_letter(x) for x in plain if indices[x] & self.bound),
            *(letter for letter, count in shared.items() if count > 1),
        }
        normed = (v for x in having(("norm", "inner"), found) for v in symbols(*opened(x)[1:]))
        self.norms = {norm_name(x): x for x in having(["norm"], found)}
        for v in normed:  # Also wnorm2, since ‖w‖₂ is ‖w‖.
            self.norms |= {norm_name(sealed("norm", v, *p)): sealed("norm", v) for p in ([], [2])}

    def of(self, term: Term) -> Term:
        if isinstance(term, tuple):
            return (term[0], *map(self.of, term[1:]))
        if not isinstance(term, str) or term in self.bound:
            return term
        head, *args = opened(self.norms.get(term, term)) or ("",)
        if head == "entry":
            return self._entry(args[0], [*map(self.of, args[1:])])
        if head:
            return sealed(head, *map(self.of, args))
        is_entry = names.parts(term).subscripts and _letter(term) in self.sequences
        return self._entry(term, []) if is_entry else self._free(term)

    def _entry(self, name: str, indices: list[Term]) -> Term:
        """A word such as max or 2t names no index for certain, so a_max stays a symbol."""
        words = names.indices(name, self.bound)
        certain = {*names.GREEK, *self.bound}
        is_clear = all(re.fullmatch("[0-9]+|[A-Za-df-z]", x) or x in certain for x in words)
        if not is_clear or any(names.hides(name, x) for x in self.bound):
            return (
                sealed("entry", self._free(name) + "_", *indices) if indices else self._free(name)
            )
        own = (int(word) if word.isdigit() else word for word in words)
        return sealed("entry", _letter(name) + "_", *own, *indices)

    def _free(self, name: str) -> str:
        """The name, unless it hides a bound variable."""
        words = names.indices(name, self.bound)
        for x in (x for x in sorted(self.bound) if x in words or names.hides(name, x)):
            raise BoundcalcError(
                f"{name} may depend on the bound {x}, but its subscript cannot be taken apart. "
                f"Write the indices with commas between them, as in a_{{2*{x}, j}}, and no words."
            )
        return name
