from tests.support import history, member, spell
from westphalia.analytics.signed import SignedOptions, run


def test_allies_in_a_dispute_are_negative_and_no_candidates_for_a_new_alliance():
    spells = {
        "ALLIED_WITH": [spell(1, 2, 1990, 1999), spell(1, 3, 1990, 1999)],
        "IN_DISPUTE_WITH": [spell(1, 2, 1999, 1999)],
    }
    result = run(history([member(ccode, 1990, 1999) for ccode in (1, 2, 3)], **spells), SignedOptions(test_years=2), 0)
    assert result.exports["probabilities"]["sign"].tolist() == [-1, 1, 0]
    assert [
        result.exports[name][["ccode1", "ccode2"]].to_numpy().tolist() for name in ("new_alliances", "ruptures")
    ] == [[[2, 3]], [[1, 3]]]


def test_results_stand_on_the_years_that_both_sources_cover(demo):
    years = demo.query(
        "MATCH (y:Year) WHERE y.frustration IS NOT NULL RETURN min(y.year) AS first, max(y.year) AS last"
    )
    assert years.to_numpy().tolist() == [[1920, 2014]]
    camps = demo.query(
        "MATCH (s:StateYear) WHERE s.camp IS NOT NULL RETURN s.camp AS camp, count(s) AS n ORDER BY camp"
    )
    assert (camps["camp"].tolist(), camps["n"].is_monotonic_decreasing) == ([1, 2], True)
    for kind, allied in (("PREDICTED_ALLIANCE", False), ("PREDICTED_RUPTURE", True)):
        predicted = demo.query(
            f"MATCH (a)-[p:{kind}]->(b) RETURN DISTINCT p.year, p.data_through, "
            "EXISTS { (a)-[t:ALLIED_WITH]-(b) WHERE t.from_year <= 2014 <= t.to_year } AS allied"
        )
        assert predicted.to_numpy().tolist() == [[2015, 2014, allied]]
