from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from westphalia.methods.forecasting.track_record import bands_of, track_record
from westphalia.words import percent

probabilities = st.floats(0, 1)
tested = st.lists(st.tuples(probabilities, st.booleans()), min_size=1, max_size=8).map(lambda rows: rows * 9)


@given(probabilities)
def test_no_probability_is_printed_as_certain_or_as_impossible(probability):
    assert 0 < float(percent(probability).strip("<>%")) < 100


@given(tested)
def test_the_bands_cover_every_probability_and_each_counts_its_own_rows(rows):
    bands = bands_of(*zip(*rows, strict=True), "In tests", "pair")
    assert bands[0]["low"] == 0
    assert bands[-1]["high"] == 1
    assert all(lower["high"] == upper["low"] for lower, upper in pairwise(bands))
    for band in bands:
        within = [happened for probability, happened in rows if track_record(bands, probability) == band["words"]]
        assert band["rows"] == len(within)
        assert band["events"] == sum(within)


def test_a_band_with_few_rows_is_joined_to_its_neighbour():
    bands = bands_of([0.0001] * 50 + [0.3] * 30 + [0.5] * 2, [0] * 72 + [1] * 10, "In tests", "pair")
    assert track_record(bands, 0.5).startswith("In tests, it came true for 10 of 32 pairs given ")


def test_a_forecast_without_bands_has_no_sentence():
    assert track_record([], 0.5) == ""
