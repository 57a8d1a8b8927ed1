"""Plain text, Unicode and LaTeX, all turned into the tokens of the one grammar."""

import re
import unicodedata

from lark import Token

from boundcalc.errors import BoundcalcError, did_you_mean
from boundcalc.syntax import names
from boundcalc.syntax.read import vocabulary
from boundcalc.syntax.read.pairs import separator
from boundcalc.syntax.read.scanner import Scanner, Scope
from boundcalc.syntax.read.source import SUBSCRIPTS, SUPERSCRIPTS, Source

_DECIMAL = r"(?:[0-9]+(?:_+[0-9]{3})*(?:\.[0-9]*)?|\.[0-9]+)"
_SIGN = r"\\[a-zA-Z]+|\\.|\*\*|//|[<>]~|[<>=!]=|<<|>>|=[<>]|(?s:.)"
_PLAIN_LIMIT = r"[0-9]+(?:\.[0-9]+)?|[^\W\d_][^\W_]*"
_DOMAINS = "A symbol is made whole or real by --whole and --real."
_KEYWORD = r"\s*[(\[]\s*(?:[)\]]|[^=<>(),]{1,60}=(?!=))"
_OPERAND_ENDS = frozenset(["NUMBER", "SYMBOL", "RESULT", "CLOSE", "BANG", "INFINITY"])
_OPERATOR_AHEAD = (
    r"\s*(?:[-+*/<>=,·×≤≥≲})]|\\(?:cdot|times|[lg]eq?|lesssim|q?quad)(?![a-zA-Z])|\\\\)"
)
_EXPONENT = rf"(?:\^\s*(?:\{{[^{{}}]*\}}|\([^()]*\)|\\[a-zA-Z]+|[0-9.]+|\w)|[{SUPERSCRIPTS}]+)"
_NO_OPERAND = frozenset("'_").union(
    vocabulary.OPERATORS,
    vocabulary.RELATIONS,
    vocabulary.CLOSINGS,
    vocabulary.MEMBERSHIP,
    vocabulary.BREAKS,
)
_COMMANDS = [
    *vocabulary.RELATIONS,
    *vocabulary.OPERATORS,
    *vocabulary.BRACKETS,
    *vocabulary.CLOSINGS,
    *vocabulary.FRACTIONS,
    *vocabulary.BINOMIALS,
    *vocabulary.ACCENTS,
    *(
        "\\" + word
        for word in [*names.GREEK, "lambda", "epsilon", "sqrt", "log", "exp", "min", "max"]
    ),
]


def tokens(source: Source, scope: Scope) -> list[Token]:
    lexer = Lexer(source, scope)
    lexer.sequence(())
    return lexer.tokens


class Lexer(Scanner):
    """Each token spans the text that it came from. One that was only implied has no width."""

    names_functions = False  # Whether \operatorname may name a function of the user's own.

    def __init__(self, source: Source, scope: Scope) -> None:
        super().__init__(source, scope)
        self.tokens: list[Token] = []
        self.after_limits = 0  # The number of tokens up to the term of the last sum.
        self.commas: dict[int, int] = {}  # The start and the end of the ‖ in each kl(p ‖ q).

    def emit(self, kind: str, value: str, start: int | None = None) -> None:
        start = self.at if start is None else start
        self.tokens.append(Token(kind, value, start_pos=start, end_pos=self.at))

    @property
    def after_operand(self) -> bool:
        return len(self.tokens) > self.after_limits and self.tokens[-1].type in _OPERAND_ENDS

    def sequence(self, closings: tuple[str, ...]) -> str | None:
        """Read up to one of `closings` and return it, or None at the end of the text."""
        while self.take(r"\s*") and (sign := self.peek(_SIGN)):
            if self.closes(sign[0], closings):
                return sign[0]
            if sign[0] in vocabulary.CLOSINGS and not self.is_bar(sign[0]):
                typed = self.source.excerpt(*sign.span())
                problem = "does not match the open one" if closings else "was never opened"
                raise self.source.error(f"The bracket {typed} {problem}.", *sign.span())
            self.item()
        return None

    def is_bar(self, sign: str) -> bool:
        """Whether a sign that closes a bracket can also open one."""
        return sign in vocabulary.BRACKETS

    def closes(self, sign: str, closings: tuple[str, ...]) -> bool:
        return sign in closings and (self.after_operand or not self.is_bar(sign))

    def item(self) -> None:
        if (start := self.at) in self.commas:
            self.at = self.commas[start]
            self.emit("COMMA", ",", start)
        elif start not in self.rest_of_run and self.take(vocabulary.INFINITY):
            self.emit("INFINITY", "", start)
        elif not (
            self.binder() or self.number() or self.known_word() or self.name() or self.superscript()
        ):
            self.sign()

    def binder(self) -> bool:
        """The sign of a sum, a product or an integral, and its limits if they are scripts."""
        start, word = self.at, self.peek(r"\\?[a-zA-Z]+|[∑∏∫ΣΠ]")
        if not word or word[0] not in vocabulary.BINDERS or start in self.rest_of_run:
            return False
        is_sign = word[0] in (r"\sum", r"\prod", r"\int", "∑", "∏", "∫", "sum", "prod")
        is_letter = names.greek(word[0].removeprefix("\\"))
        ahead = r"\s*_\s*[({][^=(){}]{1,12}=" if is_letter else r"\s*\([^,]*,"
        self.at = word.end()
        if not (is_sign or (self.peek(ahead) and (is_letter or word[0] not in self.scope.symbols))):
            self.at = start
            return False
        self.emit("BINDER", vocabulary.BINDERS[word[0]], start)
        for _ in "_^":
            if script := self.take(r"\s*([_^])\s*"):
                self.limit("from" if script[1] == "_" else "to", script.start(1))
        self.after_limits = len(self.tokens)
        return True

    def limit(self, end: str, start: int) -> None:
        if member := self.take(r"\{\s*(\\?[a-zA-Z]+)\s*(?:∈|\\in)\s*(\[)"):  # i ∈ [n]
            self.emit("OPEN", end, start)
            index = names.parts(member[1].removeprefix("\\")).name
            for kind, value in ("NUMBER", "1"), ("RELATION", "<="), ("SYMBOL", index):
                self.emit(kind, value, start)
            self.emit("RELATION", "<=", start)
            self.bracketed("[", member.start(2))
            if not self.take(r"\s*\}"):
                raise self.error("A range of the form i ∈ [n] must end here.", start)
            self.emit("CLOSE", "}", start)
        elif opening := self.take(r"[({]"):
            self.enclosed(end, vocabulary.BRACKETS[opening[0]][1], opening.start())
        else:
            self.emit("OPEN", end, start)
            if self.take(vocabulary.INFINITY):
                self.emit("INFINITY", "", start)
            elif self.source.is_latex and not self.peek("[0-9][0-9.]"):
                self.argument(self.text[start], start)
            elif not self.source.is_latex and (word := self.take(_PLAIN_LIMIT)):
                is_number = word[0][0].isdigit()
                name = word[0] if is_number else names.parts(word[0]).name
                self.emit("NUMBER" if is_number else "SYMBOL", name, word.start())
            else:
                raise self.error("Put this limit in braces.", start)
            self.emit("CLOSE", "}", start)

    def number(self) -> bool:
        start = self.at
        if fraction := self.take("[¼-¾⅐-⅞]"):
            self.emit("FRACTION", "", start)
            for part in unicodedata.normalize("NFKC", fraction[0]).split("⁄"):
                self.emit("OPEN", "{", start)
                self.emit("NUMBER", part, start)
                self.emit("CLOSE", "}", start)
            return True
        match = self.take(rf"({_DECIMAL})([eE][-+]?[0-9]+)?")
        if not match:
            return False
        if self.source.is_latex and re.fullmatch(r"(?!1e)[0-9]+e[-+][0-9]+", match[0]):
            raise self.ambiguous(
                start, f"{match[1]}*10^({match[2][1:]})", " ".join(re.split("([-+])", match[0]))
            )
        if re.match("0[0-9]", match[0]) or self.peek(r"\.[0-9.]"):
            raise self.error("This is not a number. Write one like 1000000, 0.05 or 1e-3.", start)
        self.emit("NUMBER", match[0].replace("_", ""), start)
        return True

    def ambiguous(self, start: int, one: str, other: str) -> BoundcalcError:
        typed = self.source.excerpt(start, self.at)
        return self.error(f"{typed} could be {one} or {other}. Write the one you mean.", start)

    def known_word(self) -> bool:
        """A result, a function, or a declared symbol whose name LaTeX would take apart."""
        start = self.at
        word = self.upright_word()
        if word is None and start not in self.rest_of_run:
            match = self.take(
                r"\\[a-zA-Z]+|Γ|(?:catalog\.)?[A-Za-z](?:[A-Za-z0-9]|\\?_(?=[A-Za-z0-9]))*"
            )
            word = match[0].replace("\\_", "_") if match else None
        if word is not None and self.meaning(word, start):
            return True
        self.at = start
        return False

    def meaning(self, word: str, start: int) -> bool:
        head = word.removeprefix("\\").split("_")[0]
        if word in self.scope.results:
            self.emit("CALL" if self.peek(_KEYWORD) else "RESULT", word, start)
        elif word in vocabulary.BINOMIALS:
            self.binomial(word, start)
        elif names.greek(word.removeprefix("\\")) == "Gamma" and self.is_gamma(start):
            self.function("Gamma", start)
        elif head in names.FUNCTIONS:
            self.at -= len(word.removeprefix("\\")) - len(head)
            self.function(head, start)
        elif names.is_function_or_symbol(word.removeprefix("\\")) and self.is_applied(word, start):
            self.function(head, start)
        elif word in self.scope.symbols:
            if (
                "_" not in word
                or not self.source.is_latex
                or self.peek(r"\s*['_]|\s*\^\s*\{?\\?star")
            ):
                return False
            self.emit("SYMBOL", word, start)
        elif (
            head in names.UNSUPPORTED
            and not names.is_function_or_symbol(word)
            and (word[0] == "\\" or not self.source.is_latex or len(head) > 2)
        ):
            raise self.error(
                vocabulary.REFUSALS.get("\\" + head)
                or f"The function {head} is not supported. There are "
                f"{' and '.join(', '.join(names.function_names()).rsplit(', ', 1))}.",
                start,
            )
        elif word in names.PROSE and (len(word) > 2 or not self.source.is_latex):
            raise self.error(f"This is not a formula: it holds the word {word}.", start)
        elif word[0] != "\\" and self.looks_like_id(word):
            hint = did_you_mean(word, self.scope.results) or " `boundcalc list` shows the ids."
            raise self.error(f"No result is called {word}.{hint}", start)
        else:
            return False
        return True

    def is_applied(self, word: str, start: int) -> bool:
        """Whether a word such as lg is a function: it has an operand, and is nowhere a symbol."""
        if names.greek(word.removeprefix("\\")):
            return False
        if names.arity(word) == 2 and (gap := self.peek(rf"\s*+{_EXPONENT}?+\s*+")):
            if found := separator(self.text, gap.end()):  # No product has one.
                self.commas[found.start()] = found.end()
            return bool(found) or self.text.startswith(r"\operatorname", start)
        if self.text.startswith(("\\" + word.removeprefix("\\"), r"\operatorname"), start):
            return True
        ahead = self.peek(rf"\s*+{_EXPONENT}?+\s*+({_SIGN})")
        if not ahead or (ahead[1] in _NO_OPERAND and not self.peek(r"\s*\|[^|]+\|")):
            return False
        spellings = [[word], word] if self.source.is_latex and len(word) == 2 else [[word]]
        return not any(
            all(name in self.scope.symbols or name in self.scope.plain for name in spelling)
            for spelling in spellings
        )

    def is_gamma(self, start: int) -> bool:
        """Whether a Γ is the function. As it is a letter too, it needs a round bracket."""
        known = self.scope.symbols, self.scope.plain, self.scope.given or ()
        is_named = self.text.startswith(r"\operatorname", start)
        is_free = is_named or not any("Gamma" in each for each in known)
        return is_free and bool(self.peek(r"\s*(?:\{\s*)?\("))

    def binomial(self, command: str, start: int) -> None:
        self.emit("FUNCTION", "binomial", start)
        self.emit("OPEN", "(")
        self.argument(command, start)
        self.emit("COMMA", ",")
        self.argument(command, start)
        self.emit("CLOSE", ")")

    def looks_like_id(self, word: str) -> bool:
        if names.ID_SHAPE.fullmatch(word) or word.startswith("catalog."):
            return True
        stem = names.parts(word).stem
        if len(stem) < 3 or stem in names.GREEK:
            return False
        return any(
            names.nearly(word, id_) or id_.startswith(stem + "_") for id_ in self.scope.results
        )

    def function(self, spelling: str, start: int) -> None:
        name = names.FUNCTIONS.get(spelling, spelling)
        self.emit("FUNCTION", name, start)
        base = self.at
        if self.text.startswith("\\sqrt", start):
            self.tex_root(start)
        if not self.peek(rf"\s*_|[{SUBSCRIPTS}]"):
            return
        if spelling != "log":
            raise self.source.error(
                f"Only log takes a subscript here. A {name} is written {name}(...).",
                start,
                base + 1,
            )
        lowered = self.take(f"[{SUBSCRIPTS}]+") or self.take(r"\s*_\s*(?:(10|[0-9](?![0-9.])))?")
        assert lowered
        self.emit("BASE", "_", base)
        value = unicodedata.normalize("NFKC", lowered[0]).replace("_", "").strip()
        if value:
            self.emit("NUMBER" if value.isdigit() else "SYMBOL", value, base)
        elif self.source.is_latex:
            self.argument("\\log_", start)

    def tex_root(self, start: int) -> None:
        if index := self.take(r"\s*(\[)"):
            self.emit("BASE", "_", index.start(1))
            self.bracketed("[", index.start(1))
        if digits := self.take(r"\s*([0-9])([0-9]+)"):
            first, rest = digits.groups()
            raise self.ambiguous(start, f"sqrt({first}{rest})", f"sqrt({first})*{rest}")
        if self.peek(r"\s*[0-9](?!\.)"):
            self.argument("\\sqrt", start)

    def name(self) -> bool:
        start = self.at
        # The Python printer's way of saying that a word is one symbol.
        if marked := self.take(rf"\(\(({names.WORD.pattern})\)\)"):
            if (
                not self.source.is_latex
                and names.is_symbol(marked[1])
                and marked[1] not in self.scope.results
            ):
                self.emit("OPEN", "(", start)
                self.emit("SYMBOL", names.parts(marked[1]).name, start)
                self.emit("CLOSE", ")", start)
                return True
            self.at = start
        found = self.symbol()
        if found is None:
            return False
        name, exponent = names.parts(found[0].name).name, found[1]
        is_named = self.text.startswith(r"\operatorname", start) and self.peek(r"\s*[(\[]")
        if is_named and not self.names_functions:
            message = f"The function {name} is not supported. Give its value a letter of its own."
            raise self.error(message, start)
        is_order = name in names.ORDER_LETTERS and self.peek(r"\s*(?:[(\[]|\\\{)")
        self.emit("FUNCTION" if is_order else "SYMBOL", name, start)
        if exponent is not None:
            end, self.at = self.at, exponent
            self.item()
            if self.tokens[-1].type == "RAISE":
                self.argument("^", exponent)
            self.at = end
        return True

    def superscript(self) -> bool:
        match = self.take(f"[{SUPERSCRIPTS}]+")
        if not match:
            return False
        plain = unicodedata.normalize("NFKC", re.sub("[ᐟ⸍]", "/", match[0]))
        try:
            inner = tokens(Source("{" + plain + "}"), Scope())
        except BoundcalcError:
            raise self.error(
                "This exponent cannot be read. Write it as ^(...).", match.start()
            ) from None
        for kind, value in [("RAISE", "²"), *((token.type, token.value) for token in inner)]:
            self.emit(kind, value, match.start())
        return True

    def sign(self) -> None:
        start = self.at
        match = self.take(_SIGN)
        assert match
        sign = match[0]
        if sign in vocabulary.BRACKETS:
            self.bracketed(sign, start)
        elif sign in vocabulary.OPERATORS:
            self.emit(vocabulary.OPERATORS[sign], sign, start)
            self.check_operator(sign, start)
        elif sign in vocabulary.RELATIONS:
            self.emit("RELATION", vocabulary.RELATIONS[sign], start)
        elif sign in vocabulary.ROOTS:
            self.emit("FUNCTION", vocabulary.ROOTS[sign], start)
        elif sign in vocabulary.FRACTIONS:
            self.emit("FRACTION", "", start)
            self.argument(sign, start)
            self.argument(sign, start)
        elif sign in vocabulary.MEMBERSHIP:
            self.interval(start)
        elif sign in vocabulary.BREAKS:
            self.line_break(sign, start)
        elif sign in "ℕℤℝ" or (sign == r"\mathbb" and self.take(r"\s*\{?\s*[NZR]\s*\}?")):
            raise self.error(_DOMAINS, start)
        elif sign == "₊" or (sign == "_" and self.take(r"\s*\+|\s*\{\s*\+\s*\}")):
            raise self.error("A positive part is written max(0, x).", start)
        else:
            raise self.error(_refusal(sign), start)

    def check_operator(self, sign: str, start: int) -> None:
        if sign == "*" and self.text[start - 1 : start].isalpha() and self.peek(r"\s+[-+]|\+"):
            raise self.error(
                "A star is a product here. A starred R is written Rstar or R^*.", start
            )
        if sign == "!" and self.take(r"\s*!"):
            raise self.error(
                "Double factorials are not supported: (2n)!! is 2^n n!. The factorial of a "
                "factorial is written (n!)!.",
                start,
            )
        if sign != "^" or not self.source.is_latex:
            return
        if digits := self.take(r"\s*([0-9])([1-9][0-9]*)(?![.0-9])"):
            raise self.ambiguous(
                start, f"^{{{digits[1]}{digits[2]}}}", f"^{{{digits[1]}}} times {digits[2]}"
            )
        if index := self.take(r"\s*\{\s*\(\s*(\w)\s*\)\s*\}"):
            raise self.ambiguous(
                start, f"the power ^{{{index[1]}}}", f"an index, like _{{{index[1]}}}"
            )

    def bracketed(self, opening: str, start: int) -> None:
        function, closings = vocabulary.BRACKETS[opening]
        self.enclosed(function or ("{" if opening == "{" else "("), closings, start)

    def enclosed(self, value: str, closings: tuple[str, ...], start: int) -> None:
        end = self.at
        self.emit("OPEN", value, start)
        self.descend()
        closing = self.sequence(closings)
        self.depth -= 1
        if closing is None:
            raise self.source.error("This bracket is not closed.", start, end)
        self.at += len(closing)
        self.emit("CLOSE", closing, self.at - len(closing))

    def argument(self, command: str, start: int) -> None:
        """What TeX takes for a command's argument: a group in braces, or one character."""
        self.take(r"\s*")
        first = self.at
        if self.take(r"\{"):
            self.bracketed("{", first)
            return
        single = self.take(r"\\[a-zA-Z]+|[^\W_]")
        value = single[0].removeprefix("\\") if single else ""
        is_letter = names.greek(value) or re.fullmatch("[A-Za-z]", single[0] if single else "")
        if not is_letter and not re.fullmatch("[0-9]", value):
            raise self.error(f"{command} lacks an argument in braces.", start)
        self.emit("OPEN", "{", first)
        self.emit("SYMBOL" if is_letter else "NUMBER", names.parts(value).name, first)
        self.emit("CLOSE", "}", first)

    def interval(self, start: int) -> None:
        """`δ ∈ (0, 1]`, as the two relations that its brackets stand for."""
        self.emit("IN", "", start)
        opening = self.take(r"\s*([(\[])")
        if opening:
            self.emit("RELATION", "<" if opening[1] == "(" else "<=", opening.start(1))
            self.descend()
        closing = self.sequence((")", "]")) if opening else None
        if closing is None:
            raise self.error(
                f"This must be followed by an interval, such as (0, 1]. {_DOMAINS}", start
            )
        self.depth -= 1
        self.at += 1
        self.emit("RELATION", "<" if closing == ")" else "<=", self.at - 1)

    def line_break(self, sign: str, start: int) -> None:
        if sign == "\\\\":
            self.take(r"\[\s*-?[0-9.]+\s*(?:pt|mm|cm|ex|em)\s*\]")
        if sign == "\\\\" and (word := self.peek("[a-zA-Z]{2,}")):
            raise self.error(f"The backslash of \\{word[0]} is doubled. Write it once.", start)
        if self.after_operand and not self.peek(_OPERATOR_AHEAD):
            raise self.error(
                "What follows this gap could be a factor or another formula. "
                "Put in an operator, or paste one formula.",
                start,
            )


def _refusal(sign: str) -> str:
    if sign in vocabulary.REFUSALS:
        return vocabulary.REFUSALS[sign]
    if re.fullmatch(vocabulary.UPRIGHT, sign):
        return f"{sign} must hold one word, such as {sign}{{KL}}. Leave out any prose."
    if re.fullmatch(r"\\[a-zA-Z]+", sign):
        near = next((known for known in _COMMANDS if names.nearly(sign, known)), None)
        hint = f" Did you mean {near}?" if near else " If it is a macro, write it out."
        return f"The command {sign} is unknown.{hint}"
    shown = sign if sign.isprintable() else ascii(sign)
    return f"This is not a formula: the character {shown} has no meaning here."
