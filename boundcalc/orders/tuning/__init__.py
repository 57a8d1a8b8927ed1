"""The best order of a bound over some of its parameters, by proposing and proving.

`balance` minimises a sum of monomials: it eliminates one parameter after another by equating
rising and falling terms, which is Fourier–Motzkin elimination in log scale. `proposals` extends
that to parameters inside logarithms, by fixed-point iteration, and inside exponentials. Neither is
trusted. `tuner` accepts a choice only if it meets the constraints as written, and if its rate is
proved to be a lower bound for every feasible choice. `optimal_ranges` finds the other choices that
are as good.

λ + 1/(λn) is balanced at λ = 1/√n, and by AM–GM no choice does better:

>>> from boundcalc.expr import symbol
>>> from boundcalc.orders.setting import Setting
>>> from boundcalc.orders.tuning.tuner import tune
>>> n, lam = symbol("n"), symbol("lambda")
>>> (case,) = tune(lam + 1 / (lam * n), [lam], Setting((n, lam), n))
>>> case.answer.argmin, case.answer.rate
({'lambda': 1/sqrt(n)}, 1/sqrt(n))
>>> case.answer.lower.dominances()[0].mean
((lambda, 1/2), (1/(lambda*n), 1/2))
"""
