"""What is measured under the name of each quantity. A user's result may mean something else."""

from boundcalc.simulation.claim import Claim

_KERNEL = "U is the mean of a kernel over the pairs of the sample; b bounds its size"
_CHANGE = "the largest change of a pair's loss"
_VISITS = "the steps of pairwise SGD whose pair includes"

# Where a name alone is in common use for something else.
_SUBJECTS = {
    "deviation": "absolute deviation of a pairwise U-statistic from its mean",
    "upper deviation": "upper deviation of a pairwise U-statistic from its mean",
    "lower deviation": "lower deviation of a pairwise U-statistic from its mean",
}
_DEFINITIONS = {
    "generalization gap": "{gap} at the learnt w, for a loss of pairs",
    "pointwise generalization gap": "{gap} at the learnt w, for a loss of single examples",
    "excess risk": "R(w) − R(u) for a loss of pairs, where w is learnt and u minimises R",
    "empirical risk": "R_S(w) at the learnt w, for a loss of pairs",
    "optimisation error": (
        "R_S(w) − R_S(u) for a loss of pairs, where w is learnt and u minimises R"
    ),
    "distance": "‖w − w*‖ for a pairwise learner, where w* minimises R plus any regulariser",
    "squared distance": (
        "‖w − w*‖² for a pairwise learner, where w* minimises R plus any regulariser"
    ),
    "deviation": f"|U − E U|, where {_KERNEL}",
    "upper deviation": f"U − E U, where {_KERNEL}",
    "lower deviation": f"E U − U, where {_KERNEL}",
    "uniform stability": f"{_CHANGE} when one example is replaced",
    "rms stability": (
        f"{_CHANGE} when the example at a position is replaced, in root mean square over positions"
    ),
    "stability at one position": f"{_CHANGE} when the first example is replaced",
    "change of the loss under two replacements": f"{_CHANGE} when two examples are replaced",
    "mean change of the loss under two replacements": (
        f"{_CHANGE} when the examples at two positions are replaced, averaged over positions"
    ),
    "on-average stability": (
        "the mean rise of the loss at a pair of the sample when both its examples are drawn afresh"
    ),
    "squared move under one replacement": (
        "‖w − w′‖² for a pairwise learner, where w′ is learnt with one example drawn afresh"
    ),
    "visits to one position": f"{_VISITS} the first example",
    "rms visits to a position": f"{_VISITS} an example, in root mean square over the examples",
    "visits to the busiest position": f"{_VISITS} an example, for the example with the most",
}


def subject(claim: Claim) -> str:
    """The quantity, as the subject of a sentence."""
    absolute = claim.quantity.endswith("gap") and claim.statistic != "mean"
    return "absolute " * absolute + _SUBJECTS.get(claim.quantity, claim.quantity)


def definition(claim: Claim) -> str:
    gap = "R(w) − R_S(w)" if claim.statistic == "mean" else "|R(w) − R_S(w)|"
    return _DEFINITIONS[claim.quantity].format(gap=gap)
