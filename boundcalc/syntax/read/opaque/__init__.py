r"""The notation of opaque terms, as one rule of the grammar: a head with its arguments.

`lexer` knows their signs, `usage` settles which symbols are functions,
and `operators` finds how far each operator reaches. Only a scope with `opaque` names reads them.

>>> from boundcalc.checker.terms import write
>>> from boundcalc.syntax.read.reader import read
>>> from boundcalc.syntax.read.scanner import OpaqueNames, Scope
>>> from boundcalc.syntax.read.verbatim import verbatim
>>> found = read(r"\mathbb{E}_t \|w_{t+1}\|^2 + 1", Scope(opaque=OpaqueNames()))
>>> write(verbatim(found.tree, {}))
'E(norm(entry(w, t + 1))**2, t) + 1'
"""
