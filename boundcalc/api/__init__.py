"""Questions in, frozen answers out: one module for each command.

A public function takes three steps. `catalog.question.ask` reads and checks the input, and gives a
`Question`. An engine works on it under the time limit. Its result is wrapped in an `Answer`, whose
attributes are the public interface and whose JSON and text come from `views`. The decorator
`answer.public` collects the warnings, and turns a search that ran out of time into `Unknown`.

>>> from boundcalc.api.solve import solve
>>> answer = solve("8/n", target=0.01)
>>> answer.question.bounds[0].expr, answer.value, answer.exit_status
(8/n, 800, 0)
>>> answer.to_dict()["ranges"]
[['800', None]]
"""
