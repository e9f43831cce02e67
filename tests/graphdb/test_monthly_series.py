import pytest

from tests.months import store_months, whole_months
from westphalia.errors import WestphaliaError
from westphalia.graphdb.reads import read_history
from westphalia.states.reads import Reads

LISTS = "MATCH (:State {ccode: $a})-[x:MONTHLY_SERIES {name: 'threats'}]->(:State {ccode: $b})"


def test_a_corrected_month_survives_and_holds_back_no_later_one(space):
    space.load("states")
    ((a,), (b,)) = space.outside("MATCH (s:State) RETURN s.ccode ORDER BY s.ccode LIMIT 2")
    store_months(space.graph, [(a, b, 201001, 3), (a, b, 201002, 4)], whole_months("2010-01", "2010-02"))
    space.outside(f"{LISTS} SET x.values = [30.0, 4.0]", a=a, b=b)
    revised = [(a, b, 201001, 3), (a, b, 201002, 5), (a, b, 201003, 6)]
    store_months(space.graph, revised, whole_months("2010-01", "2010-03"))
    assert space.outside(f"{LISTS} RETURN x.months, x.values", a=a, b=b) == [([201001, 201002, 201003], [30, 5, 6])]

    space.outside(f"{LISTS} SET x.months = [201001, 201002, 201013]", a=a, b=b)
    with pytest.raises(WestphaliaError, match="not YYYYMM"):
        space.graph.read(lambda transaction: read_history(transaction, Reads(monthly=("hostility",))))
