"""Escaping and transliterating text: for a terminal, for ASCII and for LaTeX."""

import codecs
import re
import unicodedata
from typing import TextIO

# Each sign with its ASCII and its LaTeX mathematics.
_SIGNS = {
    "−": ("-", "-"),
    "±": ("+/-", r"\pm"),
    "×": ("x", r"\times"),
    "·": ("*", r"\cdot"),
    "•": ("*", r"\bullet"),
    "√": ("sqrt ", r"\surd"),
    "≤": ("<=", r"\le"),
    "≥": (">=", r"\ge"),
    "≠": ("!=", r"\ne"),
    "≈": ("~", r"\approx"),
    "≍": ("~", r"\asymp"),
    "≲": ("<~", r"\mathrel{\substack{\textstyle<\\[-0.3ex]\textstyle\sim}}"),
    "≳": (">~", r"\mathrel{\substack{\textstyle>\\[-0.3ex]\textstyle\sim}}"),
    "≪": ("<<", r"\ll"),
    "≫": (">>", r"\gg"),
    "→": ("->", r"\to"),
    "←": ("<-", r"\leftarrow"),
    "↦": ("->", r"\mapsto"),
    "⇒": ("=>", r"\Rightarrow"),
    "∞": ("infinity", r"\infty"),
    "∈": ("in", r"\in"),
    "∑": ("sum", r"\sum"),
    "∇": ("grad ", r"\nabla"),
    "‖": ("||", r"\|"),
    "⌈": ("ceil(", r"\lceil"),
    "⌉": (")", r"\rceil"),
    "⌊": ("floor(", r"\lfloor"),
    "⌋": (")", r"\rfloor"),
    "⟨": ("<", r"\langle"),
    "⟩": (">", r"\rangle"),
    "ℓ": ("l", r"\ell"),
    "′": ("'", "'"),
    "†": ("!", r"{}^{\dagger}"),
    "Õ": ("O~", r"\tilde{O}"),
    "ε": ("eps", r"\varepsilon"),
    "ϵ": ("eps", r"\epsilon"),
    "✓": ("ok", r"\surd"),
    "✗": ("x", r"\times"),
    "█": ("#", r"\rule{0.5em}{1ex}"),
}
# Each mark with its ASCII and its LaTeX text.
_MARKS = {
    "–": ("-", "--"),
    "—": ("--", "---"),
    "‘": ("'", "`"),
    "’": ("'", "'"),
    "“": ('"', "``"),
    "”": ('"', "''"),
    "…": ("...", r"\dots{}"),
    "§": ("section ", r"\S{}"),
    "ß": ("ss", r"\ss{}"),
    "ø": ("o", r"\o{}"),
    "Ø": ("O", r"\O{}"),
    "ł": ("l", r"\l{}"),
    "Ł": ("L", r"\L{}"),
    "æ": ("ae", r"\ae{}"),
}
_RESERVED = {
    **{character: "\\" + character for character in "#$%&_{}"},
    # After a line break or \item, a bare bracket or star would be read as an argument.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": "{`}",
}
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_COMBINING, "`'^~=u.\"rHvc", strict=True))
_LATIN_LOOKALIKES = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
_RAISED, _LOWERED = "[⁰¹²³⁴-⁹⁺⁻ⁿᵀ]", "[₀-₉₊₋ₐ-ₓₕ-ₜᵢⱼ]"
_PIECE = re.compile(f"(?P<scripts>{_LOWERED}+{_RAISED}*|{_RAISED}+)|.", re.DOTALL)


def printable(text: str) -> str:
    """One line of `text`, with the characters that would steer a terminal spelt out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def takes_unicode(stream: TextIO) -> bool:
    return codecs.lookup(stream.encoding or "utf-8").name.startswith("utf")


def columns(text: str) -> int:
    """How many terminal cells `text` fills."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def _greek_name(character: str) -> str | None:
    if not ("α" <= character <= "ω" or "Α" <= character <= "Ω"):
        return None
    name = unicodedata.name(character, "").replace("LAMDA", "LAMBDA").rpartition(" ")[2]
    return name.lower() if character.islower() else name.capitalize()


def _scripts(piece: str) -> tuple[str, str]:
    """The subscript and the superscript in `piece`, in ASCII."""
    lowered = re.sub(_RAISED, "", piece)
    plain = (unicodedata.normalize("NFKC", part) for part in (lowered, piece[len(lowered) :]))
    below, above = map(ascii_text, plain)
    return below, above


def _ascii_piece(match: re.Match[str]) -> str:
    piece = match[0]
    if match["scripts"]:
        return "^".join(_scripts(piece)).removesuffix("^")
    if spellings := _SIGNS.get(piece) or _MARKS.get(piece):
        return spellings[0]
    if unicodedata.combining(piece):
        return ""
    bare = unicodedata.normalize("NFKD", piece).encode("ascii", "ignore").decode()
    return _greek_name(piece) or bare or ascii(piece)[1:-1]


def _root(match: re.Match[str]) -> str:
    return f"sqrt({match[1].strip('()')})"


def ascii_text(text: str) -> str:
    """`text` for a terminal that is not UTF-8.

    >>> ascii_text("γ ≤ n⁻¹")
    'gamma <= n^-1'
    """
    if text.isascii():
        return text
    spaced = re.sub(r"(?<=[^\W_])(?=[α-ω])|(?<=[α-ω])(?=[A-Za-z])", " ", text)
    return _PIECE.sub(_ascii_piece, re.sub(r"√([^\W_]|\([^()]*\))", _root, spaced))


def _latex_piece(match: re.Match[str]) -> str:
    piece = match[0]
    if match["scripts"]:
        parts = (f"{mark}{{{x}}}" for mark, x in zip("_^", _scripts(piece), strict=True) if x)
        return f"${{}}{''.join(parts)}$"
    if piece.isascii():
        return _RESERVED.get(piece, piece)
    if piece in _SIGNS:
        return f"${_SIGNS[piece][1]}$"
    if piece in _MARKS:
        return _MARKS[piece][1]
    if name := _greek_name(piece):
        return _LATIN_LOOKALIKES.get(piece) or f"$\\{name}$"
    letter, *accents = list(unicodedata.normalize("NFKD", piece))
    if len(accents) == 1 and accents[0] in _ACCENTS and letter.isascii():
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    if letter != piece:
        return "".join(latex_text(c) for c in (letter, *accents))
    # pdflatex stops at a character for which no font is set up.
    return "" if unicodedata.combining(piece) else f"{{[}}U+{ord(piece):04X}{{]}}"


def latex_text(text: str) -> str:
    r"""LaTeX that prints `text`, with no package.

    >>> print(latex_text("95% of γ_max"))
    95\% of $\gamma$\_max
    """
    composed = unicodedata.normalize("NFC", printable(text))
    escaped = _PIECE.sub(_latex_piece, re.sub("-(?=-)", "-\0", composed))
    joined = re.sub(r"(\$\\[a-zA-Z]+)\$\$\{\}", r"\1", escaped)  # A Greek letter and its scripts.
    return joined.replace("\0", "{}")  # Two hyphens would join into a dash.
