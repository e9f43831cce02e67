"""Time-delayed mutual information (section 3.3), and the lag at its first minimum (4.1)."""

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import minimum_filter1d
from scipy.special import xlogy

from westphalia.states.days import SIGNS, Signs


def mutual_information(signs: Signs) -> NDArray[np.float64]:
    """In nats, between a day's sign and the sign τ days later, for every τ from 0 to half the series.

    The table of pairs at a delay is the cross-correlation of the signs' indicators, so FFTs give all delays at once.
    """
    size, delays = next_fast_len(2 * len(signs), real=True), len(signs) // 2 + 1
    spectra = rfft(signs == np.array(list(SIGNS.values()))[:, None], size)
    counts = np.abs(irfft(spectra[:, None].conj() * spectra, size)[..., :delays].round())
    joint = counts / counts.sum(axis=(0, 1))
    earlier, later = joint.sum(axis=1), joint.sum(axis=0)
    information = xlogy(joint, joint).sum(axis=(0, 1)) - (xlogy(earlier, earlier) + xlogy(later, later)).sum(axis=0)
    return information.round(12).clip(min=0)


def first_minimum(information: NDArray[np.float64], window: int) -> int | None:
    """The curve has tiny wiggles, so a minimum has to be the lowest value within `window` days on either side.

    None if the curve is flat from the start, or still falling where it ends.
    """
    lowest = (information == minimum_filter1d(information, 2 * window + 1, mode="nearest"))[: -window or None]
    minima = np.flatnonzero(lowest & (information < information[0])[: len(lowest)])
    return int(minima[0]) if len(minima) else None
