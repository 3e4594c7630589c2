"""Polynomials as vectors of coefficients, from the lowest power up."""

from . import polynomial, polyutils

__all__ = ["polynomial", "polyutils"]
