import pytest

from westphalia.graphdb import weighing


@pytest.mark.parametrize("heavy", [b"x" * 600, "x" * 600, [0.5] * 600, ["x" * 300] * 2])
def test_a_batch_holds_many_light_nodes_but_only_one_heavy_one(space, monkeypatch, heavy):
    monkeypatch.setattr(weighing, "BATCH_WEIGHT", 1000)
    monkeypatch.setattr(weighing, "IDS_AT_ONCE", 2**20)
    graph = space.graph

    def sizes(value):
        space.outside("MATCH (n) DELETE n")
        space.outside("UNWIND range(1, 5) AS i CREATE ({value: $value})", value=value)
        return [len(entries) for entries in weighing.batches_of(graph, weighing.NODES)]

    assert sizes(heavy) == [1] * 5
    assert sizes(heavy[:0]) == [5]
