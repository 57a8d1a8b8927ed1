"""Bounds held against real learners on finite populations.

`study` plans and runs the checks of a `Claim`; `runner` spreads their trials over processes.
"""
