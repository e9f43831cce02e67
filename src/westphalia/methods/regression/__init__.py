"""Generalised linear models of pairs, with errors that allow for dependence between pairs that share a unit."""
