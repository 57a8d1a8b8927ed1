"""The command line: arguments in, a report and an exit status out.

`arguments` sorts the words into a command, options, operands and values. The command's entry in
`commands` calls one public function, and `output` prints its answer as text, LaTeX or JSON.
`program` turns every error into a message and an exit status: 0 answered, 1 refuted, 2 bad input,
3 undecided. The engines are imported only once a command runs, so that help is quick.

>>> run(["table", "8/n", "n=10,1000", "--format", "csv"])
n,8/n,best,vacuous
10,0.8,8/n,
1000,0.008,8/n,
0
"""

from boundcalc.cli.program import main, run

__all__ = ["main", "run"]
