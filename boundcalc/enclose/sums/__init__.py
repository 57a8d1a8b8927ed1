"""Enclosures of sums, products and integrals."""
