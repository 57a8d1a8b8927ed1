"""Claims about norms, expectations and other opaque terms: by their laws, or by a finite model.

Each opaque term is a real unknown. `search` adds instances of the laws until the claim follows by
`algebra`, which the prover of inequalities does. `vectors`, `means` and `extrema` propose the
instances. A counterexample among the unknowns may be spurious, so `models` looks for actual
vectors, distributions and tables of values. `kinds` infers which symbols are vectors or random.

With sums, `summation` leads the search. `sums` proposes instances and `sum_lemmas` claims about
each index, `combination` adds up the many facts, and `unrolling` writes out sums for `models`.

>>> typed = {"claim": "norm(u + v)**2 <= 2*norm(u)**2 + 2*norm(v)**2", "assume": [], "values": {}}
>>> typed |= {"domains": {"u": "vector", "v": "vector"}, "nonrandom": []}
>>> [step["rule"] for step in decide_opaque(typed).certificate.root["steps"]]
['sign', 'algebra']
>>> decide_opaque({**typed, "claim": "norm(u + v) <= norm(u)"}).status
'refuted'
"""

from boundcalc.opaque.decision import OpaqueVerdict, decide_opaque

__all__ = ["OpaqueVerdict", "decide_opaque"]
