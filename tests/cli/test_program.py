"""The command line: reading arguments, exit statuses, and awkward terminals."""

import json
import os
import signal
import subprocess
import sys

import pytest
from commandline import PROGRAM, boundcalc, environment, process

import boundcalc as bc
from boundcalc.cli import run

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")


def answer(*words):
    return json.loads(boundcalc(*words).out)


@pytest.mark.parametrize(
    "words",
    [
        ["eval", "x + 2 y", "x=1", "y=3", "--json"],
        ["eval", "y=3", "--json", "x + 2 y", "--timeout", "9", "x = 1"],
        ["--json", "eval", "x=1", "--assume=x < y", "y=3", "x + 2 y"],
        ["eval", "-x+8", "x=1", "--json"],
        ["eval", r"\gamma + λ", r"\gamma=3", "λ=4", "--json"],
    ],
)
def test_values_and_options_go_anywhere(words):
    assert answer(*words)["value"] == 7


def test_an_equals_sign_inside_a_bound_is_not_a_value():
    assert answer("eval", "lemB2(sigma=2)", "L=1", "n=4", "--json")["value"] == 1


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["compair"], "Did you mean compare?"),
        (["optimise"], "Did you mean optimize?"),
        (["rate"], "boundcalc rate thm1"),
        (["compare", "thm1"], "Too few"),
        (["rate", "1/n", "+", "x"], "quotes"),
        (["eval", "1/n", "n=", "3"], "without spaces"),
        (["eval", "1/n", "n=1", "n=2"], "twice"),
        (["eval", "1/n", "--n", "3"], "n=VALUE"),
        (["rate", "thm1", "--asume", "n > 2"], "Did you mean --assume?"),
        (["rate", "thm1", "--assume"], "--assume"),
        (["rate", "thm1", "--timeout", "soon"], "soon"),
        (["rate", "thm1", "--timeout", "-1"], "positive"),
        (["rate", "thm1", "--latex"], "not allowed"),
        (["optimize", "thm3_excess"], "--over"),
        (["verify", "--assume", "n > 2"], "theorem file"),
        (["table", "--format", "html"], "latex"),
        (["plot", "thm1", "--output", "figure.gif"], ".pdf"),
        (["compare", "thm1", "prior", "--plot", "figure"], ".pdf"),
        (["show", "thm11"], "thm1"),
        (["show", "1/2n"], "1/(2"),
    ],
)
def test_bad_input_gives_status_2_and_one_message(words, says):
    outcome = boundcalc(*words, "--json")
    (message,) = json.loads(outcome.out).values()
    assert says in message
    assert (outcome.status, outcome.err) == (2, f"error: {message}\n")


def test_without_json_an_error_leaves_standard_output_empty():
    assert boundcalc("show", "thm11")[:2] == (2, "")


def test_json_without_a_command_is_still_json():
    assert "error" in answer("--json")


@pytest.mark.parametrize(("claim", "status"), [("1/n <~ 1", 0), ("n <~ 1", 1)])
def test_the_status_follows_the_answer(claim, status):
    assert boundcalc("prove", claim).status == status


def test_a_timeout_is_status_3():
    outcome = boundcalc("optimize", "thm4", "--over", "T", "--timeout", "1e-6", "--json")
    assert outcome.status == 3
    assert "timeout" in json.dumps(json.loads(outcome.out))


def test_a_fault_of_our_own_is_not_reported_as_a_refutation(monkeypatch, capsys):
    monkeypatch.delenv("BOUNDCALC_TRACEBACK", raising=False)
    monkeypatch.setattr("boundcalc.api.results.ask", None)
    assert run(["show", "thm1"]) == 3
    assert "fault in boundcalc" in capsys.readouterr().err


def test_json_is_strict_beyond_the_range_of_floats():
    json.loads(boundcalc("eval", "10^400", "--json").out, parse_constant=pytest.fail)


def test_the_json_is_that_of_the_function():
    assert answer("rate", "thm1", "--json") == bc.rate("thm1").to_dict()


@pytest.mark.parametrize("words", [[], ["help"], ["-h"], ["help", "rate"], ["simulate", "-h"]])
def test_help_fits_80_columns(words):
    outcome = boundcalc(*words)
    assert outcome.status == 0
    assert "examples:" in outcome.out
    assert max(map(len, outcome.out.splitlines())) <= 80


def test_version():
    assert process(*PROGRAM, "--version") == (0, f"boundcalc {bc.__version__}\n", "")


def test_control_characters_in_the_users_text_are_spelt_out(tmp_path):
    paper = tmp_path / "paper.toml"
    paper.write_text('format = 1\n[symbols]\n[results.x]\nbound = "1"\nabout = "a[bold]\\u202e"')
    shown = boundcalc("show", "x", "--load", paper)
    assert r"a[bold]\u202e" in shown.out
    refused = boundcalc("\x1b[2J", "x"), boundcalc("show", "x", "--load", "\x1b[2J.toml")
    assert all(outcome.status == 2 and "\x1b" not in outcome.err for outcome in refused)


@pytest.mark.parametrize("encoding", ["ascii", "latin-1"])
def test_a_terminal_that_is_not_utf8_gets_ascii(encoding):
    outcome = process(*PROGRAM, "show", "thm1", PYTHONIOENCODING=encoding)
    assert outcome.status == 0
    assert outcome.out.isascii()
    assert "delta < 1/e" in outcome.out


def test_colour_is_for_terminals_and_yields_to_no_color():
    settings = {"FORCE_COLOR": "1", "TERM": "xterm"}
    assert "\x1b[" in process(*PROGRAM, "show", "lemB2", **settings).out
    assert "\x1b[" not in process(*PROGRAM, "show", "lemB2", NO_COLOR="1", **settings).out


@posix_only
@pytest.mark.parametrize("words", [["list"], ["--help"], ["compair", "--json"]])
def test_a_closed_pipe_ends_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*PROGRAM, *words], stdout=writer, stderr=subprocess.PIPE, env=environment(), check=False
    )
    os.close(writer)
    assert done.returncode == 141
    assert b"Error" not in done.stderr


@posix_only
def test_ctrl_c_ends_quietly():
    script = (
        "import signal, boundcalc as bc, boundcalc.cli as cli\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"bc.show = lambda *_, **__: signal.raise_signal({signal.SIGINT:d})\n"
        "cli.main()"
    )
    assert process(sys.executable, "-c", script, "show", "thm1") == (130, "", "\nInterrupted.\n")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("words", [["--version"], ["list"]])
def test_a_full_disk_is_reported(words):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [*PROGRAM, *words], stdout=full, stderr=subprocess.PIPE, env=environment(), check=False
        )
    assert done.returncode == 2
    assert done.stderr.startswith(b"error: Cannot write the output")
