"""A claim put directly to z3 or cvc5, as the question whether its negation has a solution.

A root, a logarithm and a power with a symbolic exponent are new unknowns, tied by a whole power or
by exp. cvc5 has exp and π. z3 has neither, so it is told that exp is positive, increases and is 1
at 0, and π to five digits. A solution that uses those is then no counterexample.
"""

import multiprocessing
import re
import signal
import time
from fractions import Fraction
from functools import cache
from importlib import import_module
from itertools import permutations

from boundcalc.checker.terms import Term, symbols, unfolded
from boundcalc.syntax.read.reader import read
from boundcalc.syntax.read.verbatim import verbatim


class Problem:
    def __init__(self, case: dict) -> None:
        self.facts: list[str] = []
        self.unknowns: dict[object, str] = {}
        self.exponents: set[str] = set()
        self.names: set[str] = set()
        given = [*map(self.relation, case["assume"]), f"(not {self.relation(case['claim'])})"]
        self.facts += given
        self.facts += [f"(> _{x} 0.0)" for x in sorted(self.names - set(case.get("real", ())))]

    @property
    def is_algebraic(self) -> bool:
        return not self.exponents and not any("real.pi" in fact for fact in self.facts)

    def script(self, has_exp: bool) -> str:
        """In SMT-LIB."""
        names = [*(f"_{x}" for x in sorted(self.names)), *self.unknowns.values()]
        lines, facts = [f"(declare-const {x} Real)" for x in names], list(self.facts)
        if not has_exp and not self.is_algebraic:
            # One unknown for each value of exp keeps the problem within z3's complete method.
            values = {u: f"e{k}" for k, u in enumerate(sorted(self.exponents))} | {"0.0": "1.0"}
            lines += [f"(declare-const {v} Real)" for v in values.values() if v != "1.0"]
            lines.append("(declare-const real.pi Real)")
            facts += ["(< 3.14159 real.pi 3.1416)", *(f"(> {v} 0.0)" for v in values.values())]
            pairs = permutations(values.items(), 2)
            facts += [f"(= (< {u} {w}) (< {a} {b}))" for (u, a), (w, b) in pairs]
            for u in sorted(values, key=len, reverse=True):
                facts = [fact.replace(f"(exp {u})", values[u]) for fact in facts]
        return "\n".join([*lines, *(f"(assert {fact})" for fact in facts)])

    def relation(self, text: str) -> str:
        left, sign, right = re.split("([<>]=?|=)", text)
        sides = [verbatim(read(side).tree, {}) for side in (left, right)]
        self.names |= symbols(*sides)
        return f"({sign} {' '.join(map(self.term, sides))})"

    def term(self, term: Term) -> str:
        match unfolded(term):
            case str(name):
                return f"_{name}"
            case ("pi",):
                return "real.pi"
            case ("exp", a):
                return self.exp(self.term(a))
            case ("log", a):
                return self.tied(term, lambda y: f"(= {self.exp(y)} {self.term(a)})")
            case ("**", a, b):
                return self.power(a, b)
            case ("Abs", a):
                return self.term(("Max", a, ("-", a)))
            case ("Min" | "Max" as name, a, *rest):
                u, v = self.term(a), self.term((name, *rest) if rest[1:] else rest[0])
                return f"(ite ({'<' if name == 'Min' else '>'} {u} {v}) {u} {v})"
            case ("+" | "-" | "*" | "/" as operation, *args):
                return f"({operation} {' '.join(map(self.term, args))})"
        value = Fraction(term)
        return (
            f"{value}.0"
            if value.denominator == 1
            else f"(/ {value.numerator}.0 {value.denominator}.0)"
        )

    def power(self, base: Term, exponent: Term) -> str:
        match exponent:
            case int(k) if k:
                return f"(* 1.0{f' {self.term(base)}' * k})"
            case ("-", k):
                return f"(/ 1.0 {self.power(base, k)})"
            case ("/", int(p), int(q)):
                tie = f"(and (>= {{0}} 0.0) (= (*{' {0}' * q} 1.0) {self.term(base)}))"
                return f"(* 1.0{f' {self.tied((base, q), tie.format)}' * p})"
        return self.term(("exp", ("*", exponent, ("log", base))))

    def exp(self, u: str) -> str:
        self.exponents.add(u)
        return f"(exp {u})"

    def tied(self, key: object, tie) -> str:
        """The unknown that stands for `key`, with the fact that defines it."""
        if key not in self.unknowns:
            self.unknowns[key] = f"y{len(self.unknowns)}"
            self.facts.append(tie(self.unknowns[key]))
        return self.unknowns[key]


def _z3(z3, problem: Problem) -> str:
    solver = z3.SolverFor("QF_NRA")
    solver.from_string(problem.script(has_exp=False))
    answer = str(solver.check())
    return "unknown" if answer == "sat" and not problem.is_algebraic else answer


def _cvc5(cvc5, problem: Problem) -> str:
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    logic = "QF_NRA" if problem.is_algebraic else "QF_NRAT"
    script = f"(set-logic {logic})\n{problem.script(has_exp=True)}"
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "claim")
    while not (command := parser.nextCommand()).isNull():
        if complaint := command.invoke(solver, parser.getSymbolManager()):
            raise RuntimeError(complaint)
    return str(solver.checkSat())


SOLVERS = {"z3": _z3, "cvc5": _cvc5}


@cache
def _loaded(name: str):
    """The solver's module, after a first problem, so that no claim pays for its start."""
    module = import_module(name)
    SOLVERS[name](module, Problem({"claim": "x^3 + 5 >= 3 x", "assume": []}))
    return module


def decide(name: str, case: dict, limit: float) -> tuple[bool | None, float]:
    """What the solver takes the truth of the claim to be, and its CPU time."""
    module, problem, fork = _loaded(name), Problem(case), multiprocessing.get_context("fork")
    receiver, sender = fork.Pipe(duplex=False)

    def solve() -> None:
        signal.setitimer(signal.ITIMER_PROF, limit)  # It ends the process, wherever that is.
        start = time.process_time()
        sender.send((SOLVERS[name](module, problem), time.process_time() - start))

    (process := fork.Process(target=solve)).start()
    process.join()
    if process.exitcode not in (0, -signal.SIGPROF):
        raise RuntimeError(f"{name} failed on {case['id']}")
    answer, took = receiver.recv() if receiver.poll() else ("unknown", limit)
    return {"unsat": True, "sat": False}.get(answer), took
