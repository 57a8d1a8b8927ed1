"""Orders of growth: rates, comparisons and tuning, each with a certificate or a path."""

from boundcalc.orders.rates import OrderProof, find_rate, prove_order
from boundcalc.orders.setting import Setting

__all__ = ["OrderProof", "Setting", "find_rate", "prove_order"]
