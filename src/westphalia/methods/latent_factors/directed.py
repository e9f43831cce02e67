"""The Gibbs steps for the mean of a directed model: the coefficients, and the senders' and receivers' effects."""

import numpy as np

from westphalia.methods.latent_factors import pair_algebra
from westphalia.methods.latent_factors.draws import draw_jointly
from westphalia.methods.latent_factors.dyads import Floats
from westphalia.methods.latent_factors.model import Model, Parameters
from westphalia.methods.latent_factors.pair_algebra import Noise


class DirectedMean:
    def __init__(self, model: Model) -> None:
        self.model, self.dyads = model, model.dyads
        self.sums = np.empty((len(self.dyads.pairs), 2, 2, 1 + len(self.dyads.whitened)))
        """`Dyads.sums` of each column."""

    def set_column(self, place: int, values: Floats) -> None:
        self.sums[..., place] = self.dyads.sums(values)

    def draw(self, state: Parameters, noise: Noise, products: Floats, rng: np.random.Generator) -> None:
        """All but v given v, and then all but u given u. `products` are the columns', weighted by the errors."""
        weights, scores, weighted, explained = pair_algebra.integrate_out(self.dyads.counts, self.sums, noise)
        if self.model.pair_effects:
            products = products - weighted.reshape(-1, len(products)).T @ explained.reshape(-1, len(products))
        rank, effects = self.model.rank, state.effects
        u, v = [*range(2, 2 + rank)], [*range(2 + rank, 2 + 2 * rank)]
        of_effects = np.linalg.inv(state.covariance)
        for sender_factors_drawn in (True, False) if rank else (True,):
            drawn, held = ([0, 1, *u], v) if sender_factors_drawn else ([0, 1, *v], u)
            sending, receiving = np.zeros((2, len(effects), 2 + rank))
            sending[:, 0] = receiving[:, 1] = 1
            (sending if sender_factors_drawn else receiving)[:, 2:] = effects[:, held]
            precision, with_columns = pair_algebra.normal_equations(
                self.dyads.pairs, weights, scores, sending, receiving
            )
            np.einsum("ieif->ief", precision)[:] += of_effects[drawn][:, drawn]
            with_columns[..., 0] -= effects[:, held] @ of_effects[held][:, drawn]
            effects[:, drawn], state.coefficients = draw_jointly(
                precision, with_columns, products, self.model.priors.coefficient_precision, rng
            )

    def residuals(self, state: Parameters, combination: Floats) -> tuple[Floats, Floats]:
        """Their `Dyads.sums`, and what the units' effects take from the three products of the combined column."""
        before = (self.sums.reshape(-1, len(combination)) @ combination).reshape(-1, 2, 2)
        part = state.unit_part(self.dyads)
        after = before - self.dyads.counts * part[..., None]
        both = (before + after).reshape(-1, 2)
        paired, alone = part.reshape(-1) @ both
        return after, np.array([paired, part[:, ::-1].reshape(-1) @ both[:, 0], alone])
