import pytest
from hypothesis import given
from hypothesis import strategies as st

from westphalia.output.findings import LONGEST_FINDING, Answer, judge, judge_as_shown, sentences


def test_a_run_with_only_a_summary_is_told_by_its_name_and_its_first_sentence():
    answer = Answer.of({"analysis": "hubs", "summary": "St. Lucia led by 0.5 in the U.S. League. Then it fell."})
    assert answer.title == "hubs"
    assert answer.line == "St. Lucia led by 0.5 in the U.S. League."


@given(st.text(max_size=400))
def test_any_summary_gives_one_short_line(summary):
    line = Answer.of({"analysis": "hubs", "summary": summary}).line
    assert len(line) <= LONGEST_FINDING
    assert "\n" not in line


def test_the_line_says_when_the_baseline_wins():
    run = {"analysis": "classes", "summary": "At length.", "finding": "Ties tell little.", "verdict": "baseline wins"}
    assert Answer.of(run).line == "Ties tell little. The baseline wins."


@pytest.mark.parametrize(("gain", "verdict"), [(2.1, "model wins"), (2, "tie"), (-2, "tie"), (-2.1, "baseline wins")])
def test_a_gain_within_the_margin_is_a_tie(gain, verdict):
    assert judge(gain, margin=2) == verdict


def test_scores_that_read_the_same_are_a_tie():
    assert judge_as_shown(0.8384, 0.8376, digits=3) == "tie"


def test_a_decimal_point_ends_no_sentence():
    assert sentences("AUC is 0.9. 69 years were fitted.") == ["AUC is 0.9.", "69 years were fitted."]


def test_a_score_that_is_missing_gives_no_verdict():
    assert judge_as_shown(float("nan"), 0.5, digits=3) is None
