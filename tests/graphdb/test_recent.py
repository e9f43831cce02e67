from westphalia.graphdb.recent import RecentReads


def test_a_read_is_kept_until_any_client_commits(space):
    space.load("states")
    recent, reads = RecentReads(space.graph), []

    def count_states(transaction):
        reads.append(transaction.run("MATCH (s:State) RETURN count(s)").single()[0])
        return reads[-1]

    before = recent.facts("states", count_states)
    assert recent.facts("states", count_states) == before
    assert len(reads) == 1
    space.outside("CREATE (:State {ccode: 9999})")
    assert recent.facts("states", count_states) == before + 1


def test_later_calls_equal_those_of_a_new_connection_whatever_was_done_to_the_earlier_answers(space):
    space.load("states", "disputes", "dyadic_disputes", "capabilities")
    graph = space.api
    graph.snapshot(2000).values[:] = -1
    assert (graph.snapshot(2000).values != -1).any()
    for year in (2010, 1997, 2003, 2011):
        assert graph.dyads(year).equals(space.api.dyads(year))
    space.outside("MATCH (s:StateYear {ccode: 2, year: 2000}) SET s.cinc = 0.99")
    assert graph.dyads(2000)["cinc1"].max() == 0.99
    assert graph.snapshot(2000)["cinc"].max() == 0.99
