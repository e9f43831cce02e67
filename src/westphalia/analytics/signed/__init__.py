"""The whole system as a signed network, year by year: its triads, balance and camps, and next year's signs.

A pair is −1 in a year with a dispute, and otherwise +1 in a year with an alliance. The paper on single links proposes
belief propagation over one network per link as its next step. We fit one pooled model to all pairs in its place.
"""

from pydantic import Field

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.states.history import History, Reads


class SignedOptions(Options):
    shuffles: int = Field(200, ge=20)
    test_years: int = Field(30, ge=1)
    refit_years: int = Field(10, ge=1)
    top: int = Field(500, ge=1)


def run(history: History, options: SignedOptions, seed: int) -> Result:
    from westphalia.analytics.signed.results import describe_signs
    from westphalia.methods.threads import one_blas_thread

    with one_blas_thread():
        return describe_signs(history, options, seed)


READS = Reads((), (schema.ALLIED_WITH, schema.IN_DISPUTE_WITH))
CAPTIONS = {
    "balance": (
        "The share of triads in which a friend's enemy is an enemy; the grey baseline has the same ties with "
        "their signs shuffled."
    ),
    "triads": ("How many triads of each kind there are; these are counts, so read each kind against the others."),
    "skill": (
        "How well next year's changes of sign are ranked; the baselines are the same model without neighbours, "
        "and a Markov chain."
    ),
}
ANALYSIS = Analysis("signed", SignedOptions, lambda _: READS, run, descriptive=False, captions=CAPTIONS)
