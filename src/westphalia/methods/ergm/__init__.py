"""Temporal exponential random graph models, by bootstrapped pseudolikelihood."""
