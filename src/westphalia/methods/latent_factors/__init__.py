"""Hoff's additive and multiplicative effects models, and the sampler that fits them."""
