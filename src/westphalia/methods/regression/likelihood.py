"""Maximum likelihood by Newton's method, which also finds the terms that have no estimate.

It works on an orthonormal basis of the terms, so that a raw cubic in the year loses no digits. Separation is proved,
not guessed from large coefficients: a step that moves some rows towards their outcomes, and none away, never ends.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from westphalia.errors import WestphaliaError
from westphalia.methods.estimates.design import Design
from westphalia.methods.regression.dyad_robust import Matrix
from westphalia.methods.regression.families import Family, Linear, Vector
from westphalia.methods.regression.fixed_effects import FixedEffects
from westphalia.words import count, some

MOST_STEPS = 100
MOST_HALVINGS = 40
CONVERGED = 1e-8
"""No row's linear predictor would move further."""
STANDING, MOVING = 1e-6, 1e-2
"""Under separation, a step moves some rows by more than the second, and none the wrong way by more than the first."""
COLLINEAR = 1e-7
"""The share of a term's length that the terms before it have to leave, as in R."""
PREDICTED_BY_EFFECTS = "The fixed effects predict the outcome perfectly"


@dataclass(frozen=True, kw_only=True, eq=False)
class Maximum:
    design: Design
    """Without the rows that the fixed effects predict, and without the intercept that they absorb."""
    family: Family
    estimates: Vector
    linear: Vector
    """(rows,): the linear predictor, with any fixed effects."""
    log_likelihood: float
    absorbed: int
    """The number of fixed effects that were estimated."""
    partialled: Matrix
    """(rows, terms): how `linear` moves with each coefficient, as the fixed effects follow it."""
    influence: Matrix
    """(rows, terms): each row's score times the inverse Hessian. Any sandwich is a sum of their products."""
    inverse_hessian: Matrix
    dispersion: float
    """The variance of the scores over what the family expects."""


class _SeparationError(Exception):
    def __init__(self, rows: NDArray[np.bool_], step: Vector) -> None:
        self.rows, self.step = rows, step


def maximize(design: Design, family: Family, fixed_effects: Collection[str] = (), *, directed: bool = False) -> Maximum:
    """Collinearity and separation are errors that name the terms."""
    whole = design
    while True:
        effects = FixedEffects(whole, fixed_effects, directed=directed) if fixed_effects else None
        if effects and (constant := effects.without_variation(family.at_bound(whole.outcome))).any():
            whole = whole.without(constant, PREDICTED_BY_EFFECTS)
            continue
        design = _without_intercept(whole) if effects else whole
        if len(design.outcome) <= len(design.terms) + (effects.rank if effects else 0):
            raise WestphaliaError(f"There are only {count(len(design.outcome), 'row')}, too few for so many terms.")
        basis, to_terms = _orthonormal(design, effects)
        try:
            with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
                return _newton(design, family, effects, basis, to_terms)
        except _SeparationError as separation:
            if (terms := _moving_terms(design, to_terms @ separation.step)) or not effects:
                raise WestphaliaError(
                    f"Separation by {some(terms or design.terms)}: {design.outcome_name} is predicted perfectly in "
                    f"{count(int(separation.rows.sum()), 'row')}, so there is no finite estimate. "
                    f"Leave {'that term' if len(terms) == 1 else 'one of those terms'} out, or choose other rows."
                ) from None
            whole = whole.without(separation.rows, PREDICTED_BY_EFFECTS)


def _without_intercept(design: Design) -> Design:
    if design.terms == ("Intercept",):
        raise WestphaliaError("The formula has no term but the intercept, which the fixed effects absorb.")
    if design.terms[0] != "Intercept":
        return design
    return replace(design, matrix=design.matrix[:, 1:], terms=design.terms[1:])


def _orthonormal(design: Design, effects: FixedEffects | None) -> tuple[Matrix, Matrix]:
    """A basis of what the fixed effects leave of the terms, and the matrix that turns its coefficients into theirs."""
    matrix = effects.partialled_out(design.matrix, np.ones(len(design.matrix))) if effects else design.matrix
    lengths = np.sqrt(np.einsum("ij,ij->j", design.matrix, design.matrix))
    triangle = linalg.qr(matrix, mode="raw", check_finite=False)[1]
    if (np.abs(triangle.diagonal()) <= COLLINEAR * lengths).any():
        faults = _collinearities(triangle / np.where(lengths > 0, lengths, 1), design.terms, absorbed=bool(effects))
        raise WestphaliaError(f"Collinearity: {'; '.join(faults[:10])}. Leave out a term of each such set.")
    to_terms = linalg.solve_triangular(triangle, np.eye(len(triangle)))
    return (to_terms.T @ matrix.T).T, to_terms


def _collinearities(columns: Matrix, terms: Sequence[str], *, absorbed: bool) -> list[str]:
    """For each term that adds nothing to those before it, what it is made of."""
    kept: list[int] = []
    faults = []
    for place, column in enumerate(columns.T):
        parts = np.linalg.lstsq(columns[:, kept], column)[0]
        if np.linalg.norm(column - columns[:, kept] @ parts) > COLLINEAR:
            kept.append(place)
            continue
        partners = [terms[other] for other, part in zip(kept, parts, strict=True) if abs(part) > 1e3 * COLLINEAR]
        if partners not in ([], ["Intercept"]):
            faults.append(f"{terms[place]} follows from {some(partners)}{' and the fixed effects' if absorbed else ''}")
        else:
            faults.append(f"{terms[place]} {'follows from the fixed effects' if absorbed else 'does not vary'}")
    return faults


def _newton(design: Design, family: Family, effects: FixedEffects | None, basis: Matrix, to_terms: Matrix) -> Maximum:
    outcome, at_bound = design.outcome, family.at_bound(design.outcome)
    tolerance = CONVERGED * (np.abs(outcome).max() if isinstance(family, Linear) else 1)
    start = np.full(len(outcome), family.link(outcome.mean()))
    coefficients, linear, _ = _step(basis, effects, start, np.ones(len(outcome)))
    log_likelihood, step = family.log_likelihood(outcome, linear), coefficients
    for _ in range(MOST_STEPS):
        if (tuned := family.tuned(outcome, linear)) is not family:
            family, log_likelihood = tuned, tuned.log_likelihood(outcome, linear)
        score, weights = family.score_and_weight(outcome, linear)
        try:
            step, moves, inverse = _step(basis, effects, score, weights)
        except (linalg.LinAlgError, ValueError):
            break
        distances = np.abs(moves)
        if distances.max() <= tolerance:
            partialled = effects.partialled_out(basis, weights) if effects else basis
            return Maximum(
                design=design,
                family=family,
                estimates=to_terms @ (coefficients + step),
                linear=linear + moves,
                log_likelihood=log_likelihood,
                absorbed=effects.rank if effects else 0,
                partialled=effects.partialled_out(design.matrix, weights) if effects else design.matrix,
                influence=(partialled @ (inverse @ to_terms.T)) * score[:, None],
                inverse_hessian=to_terms @ inverse @ to_terms.T,
                dispersion=float(score @ score / weights.sum()),
            )
        if distances.max() > MOVING and not (distances * (at_bound * moves <= 0)).max() > STANDING:
            raise _SeparationError(distances > MOVING, step)
        for _ in range(MOST_HALVINGS):
            reached = family.log_likelihood(outcome, linear + moves)
            if reached >= log_likelihood - 1e-10 * abs(log_likelihood) or distances.max() < MOVING:
                break
            step, moves = step / 2, moves / 2
        coefficients, linear, log_likelihood = coefficients + step, linear + moves, reached
    drifting = _moving_terms(design, to_terms @ step) or ["the fixed effects" if effects else "the intercept"]
    raise WestphaliaError(
        f"The fit does not converge, in {some(drifting)}. That is a sign of separation, or of extreme values."
    )


def _step(basis: Matrix, effects: FixedEffects | None, score: Vector, weights: Vector) -> tuple[Vector, Vector, Matrix]:
    """Newton's step in the coefficients and in each row's linear predictor, and the inverse Hessian."""
    weighted = basis * weights[:, None]
    hessian, gradient = weighted.T @ basis, score @ basis
    if effects:
        explained, sums = effects.explained(weights, np.column_stack([weighted, score]))
        absorbed = sums[:, :-1].T @ explained
        hessian, gradient = hessian - absorbed[:, :-1], gradient - absorbed[:, -1]
    inverse = linalg.cho_solve(linalg.cho_factor(hessian), np.eye(len(hessian)))
    step = inverse @ gradient
    moves = basis @ step
    if effects:
        moves += effects.of_rows(explained[:, -1] - explained[:, :-1] @ step)
    return step, moves, inverse


def _moving_terms(design: Design, step: Vector) -> list[str]:
    moves = np.abs(step) * np.ptp(design.matrix, axis=0)
    return [term for term, move in zip(design.terms, moves, strict=True) if move > max(MOVING, 1e-3 * moves.max())]
