"""A small simulated network, for examples and for trying a method out."""

import numpy as np
import pandas as pd

from westphalia.network.temporal import TemporalNetwork

TURNOVER = 0.1
"""The share of seats that change hands after each term."""


def legislature_frames(seats: int = 30, terms: int = 12, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pairs and the units of `legislature`, with the keys `member1`, `member2`, `member` and `term`."""
    rng = np.random.default_rng(seed)
    members, party = np.arange(1, seats + 1), np.arange(seats) % 2
    leaning, age = rng.normal(0, 0.3, seats), rng.integers(35, 65, seats)
    first, second = np.triu_indices(seats, 1)
    pairs, units = [], []
    for term in range(1, terms + 1):
        position = (party - 0.5) * (0.4 + 1.6 * term / terms) + leaning
        nearness = -np.abs(position[first] - position[second])
        committee = rng.random(len(first)) < 0.15
        ids = np.sort([members[first], members[second]], axis=0)
        of_pairs = {
            "agreement": (0.9 + 0.25 * nearness + rng.normal(0, 0.02, len(first))).clip(0, 1),
            "tie": (rng.logistic(0.5 + 3 * nearness + 1.5 * committee) > 0).astype(int),
            "bills": rng.poisson(np.exp(1 + 1.5 * nearness)),
            "committee": committee.astype(int),
        }
        of_units = {"party": np.array(["left", "right"])[party], "age": age.copy()}
        pairs.append(pd.DataFrame({"term": term, "member1": ids[0], "member2": ids[1], **of_pairs}))
        units.append(pd.DataFrame({"term": term, "member": members.copy(), **of_units}))
        age += 2
        for seat in np.flatnonzero(rng.random(seats) < TURNOVER):
            members[seat], leaning[seat], age[seat] = members.max() + 1, rng.normal(0, 0.3), rng.integers(35, 65)
    return pd.concat(pairs, ignore_index=True), pd.concat(units, ignore_index=True)


def legislature(seats: int = 30, terms: int = 12, seed: int = 0) -> TemporalNetwork:
    """Two parties that drift apart, in a chamber whose members come and go.

    A pair has its share of votes in `agreement`, a flag `tie`, a count of joint `bills`, and a flag for a shared
    `committee`, which makes a tie in the same term likelier. A member has a `party`, and an `age` of no effect.

    Args:
        seats: The members in each term.
        terms: The periods, numbered from 1.
        seed: The random seed of the simulation.

    Example:
        >>> legislature(seats=10, terms=3).periods
        (1, 2, 3)
    """
    pairs, units = legislature_frames(seats, terms, seed)
    return TemporalNetwork.from_frames(pairs, units, pair=("member1", "member2"), unit="member", time="term")
