"""A cheap stand-in for the probit likelihood of a long panel, to steer Hamiltonian trajectories.

It has two rows for all the periods in which a pair had the same outcome: one for the likelier of them, and one for the
rest. At the posterior's centre it has the true likelihood's gradient, and its curvature in the coefficients. Whether a
trajectory is accepted is still decided by the true likelihood, so the stand-in affects how fast the chains mix, and
never what they converge to.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr
from scipy.stats import norm

from westphalia.methods.latent_factors.dyads import Floats
from westphalia.methods.latent_factors.probit import HIGHEST, Evaluation, ProbitLikelihood
from westphalia.network.snapshot import Places

NUDGE = 0.01
"""Of a whitened coefficient, for the curvature by differences."""


class Surrogate:
    def __init__(self, exact: ProbitLikelihood, coefficients: Floats, offsets: Floats, reciprocity: float) -> None:
        """The arguments after the first are the centre."""
        self.centre, self.merged = coefficients, _merged(exact, coefficients, offsets)

        def shortfall(nudge: Floats | float) -> list[Floats]:
            true, merged = (part(coefficients + nudge, offsets, reciprocity) for part in (exact, self.merged))
            return [np.subtract(true[1], merged[1]), true[2] - merged[2], np.array(true[3] - merged[3])]

        self.by_coefficients, self.by_offsets, self.by_reciprocity = shortfall(0)
        differences = np.array(
            [shortfall(nudge)[0] - shortfall(-nudge)[0] for nudge in NUDGE * np.eye(len(coefficients))]
        )
        self.curvature = (differences + differences.T) / (4 * NUDGE)

    def __call__(self, coefficients: Floats, offsets: Floats, reciprocity: float) -> Evaluation:
        total, by_coefficients, by_offsets, by_reciprocity = self.merged(coefficients, offsets, reciprocity)
        distance = coefficients - self.centre
        gradient_change = self.curvature @ distance
        total += float((self.by_coefficients + gradient_change / 2) @ distance + np.vdot(self.by_offsets, offsets))
        return (
            total + float(self.by_reciprocity) * reciprocity,
            by_coefficients + self.by_coefficients + gradient_change,
            by_offsets + self.by_offsets,
            by_reciprocity + float(self.by_reciprocity),
        )


def merged_rows(exact: ProbitLikelihood, half: NDArray[np.bool_]) -> tuple[Places, int]:
    """The merged row that each row goes into, and how many of those stand alone. A dyad's half is its first row's."""
    cell, tie, split = exact.cell.astype(np.intp), exact.signed_repeats > 0, exact.alone
    kind = 4 * cell + 2 * tie + half
    kinds_alone, alone = np.unique(kind[:split], return_inverse=True)
    dyad = np.unique(2 * kind[split::2] + tie[split + 1 :: 2], return_inverse=True)[1]
    return np.concatenate([alone, len(kinds_alone) + (2 * dyad[:, None] + [0, 1]).ravel()]), len(kinds_alone)


def _merged(exact: ProbitLikelihood, coefficients: Floats, offsets: Floats) -> ProbitLikelihood:
    """A merged row has the mean of its rows' terms, weighted by curvature, and the weight that keeps their slope."""
    signs, repeats = np.sign(exact.signed_repeats), np.abs(exact.signed_repeats)

    def derivatives(of_terms: Floats, rows: Places | slice) -> tuple[Floats, Floats]:
        margins = (signs[rows] * (of_terms + offsets.ravel()[exact.cell[rows]])).clip(max=HIGHEST)
        slopes = np.exp(norm.logpdf(margins) - log_ndtr(margins))
        return slopes, slopes * (slopes + margins)

    def mean(values: Floats, into: Places) -> Floats:
        return np.bincount(into, curvatures * values) / np.bincount(into, curvatures)

    of_terms = coefficients @ exact.matrix
    slopes, curvatures = repeats * derivatives(of_terms, slice(None))
    whole = merged_rows(exact, np.zeros(len(signs), dtype=bool))[0]
    into, alone = merged_rows(exact, of_terms > mean(of_terms, whole)[whole])
    example, matrix = np.unique(into, return_index=True)[1], np.array([mean(term, into) for term in exact.matrix])
    wanted, of_one = np.bincount(into, slopes), derivatives(coefficients @ matrix, example)[0]
    for values in (wanted, of_one):  # A dyad's two rows share a weight.
        values[alone:] = values[alone:].reshape(-1, 2).sum(axis=1).repeat(2)
    return ProbitLikelihood(
        alone=alone,
        matrix=matrix.astype(np.float32),
        cell=exact.cell[example],
        signed_repeats=(signs[example] * wanted / of_one).astype(np.float32),
    )
