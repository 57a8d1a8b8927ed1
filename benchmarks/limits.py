"""How soon a command ends once its time is up, on inputs whose work is hard to interrupt."""

import subprocess
import sys

from harness import Row, seconds

_TIMEOUT = 2
_LONG = "0.1234567890123456789012345678901"
_COMMANDS = {
    "a power of a long number": ["prove", f"(x + {_LONG})^999999 <= 2 x^999999 + y"],
    "a formula that is slow to read": ["eval", "1/(pi + " * 19 + "x" + ")" * 19, "x=1"],
    "a long search for a proof": ["prove", "x^(y + z) + y^(z + x) + z^(x + y) >= 1"],
}


def _command(*words: str) -> float:
    command = [sys.executable, "-m", "boundcalc", *words, "--timeout", str(_TIMEOUT)]
    return seconds(lambda: subprocess.run(command, capture_output=True, check=False))


def measure() -> list[Row]:
    start = _command("eval", "1")
    baseline = "start-up and the timeout", start + _TIMEOUT
    times = {name: _command(*words) for name, words in _COMMANDS.items()}
    return [
        Row(
            f"`--timeout {_TIMEOUT}`, {name}", took, *baseline, "at most 2×", took < 2 * baseline[1]
        )
        for name, took in times.items()
    ]
