"""Persistent homology: the shape of a network in each period."""
