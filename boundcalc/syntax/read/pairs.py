r"""Where the two arguments of kl(p, q) or kl(p ‖ q) part.

>>> separator(r"(\max\{a, b\} \| q) + 1", 0).start(), separator("(a ‖w‖) + min(a, b)", 0)
(14, None)
"""

import re

_BAR = r"‖|\|\||\\\||\\(?:Vert|parallel)(?![a-zA-Z])"
_MARK = re.compile(rf"(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<bar>{_BAR})|[,|]")


def separator(text: str, start: int) -> re.Match[str] | None:
    """The first comma in the bracket that opens at `start`, or else its one double bar."""
    if not text.startswith(("(", "["), start):
        return None
    depth, bars = 0, []
    for mark in _MARK.finditer(text, start):
        depth += bool(mark["open"]) - bool(mark["close"])
        if depth == 0:
            break
        if depth == 1 and mark[0] == ",":
            return mark
        if depth == 1 and not (mark["open"] or mark["close"]):
            bars.append(mark)
    return bars[0] if len(bars) == 1 and bars[0]["bar"] else None
