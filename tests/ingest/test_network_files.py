import gzip

import pandas as pd
import pytest

from westphalia.errors import WestphaliaError
from westphalia.ingest.network_files import read_network_frames
from westphalia.schema.networks import NetworkChoices

CLEAN = "wave,id1,id2,share\n1,1,2,0.5\n2,1,3,\n"
ROWS = pd.DataFrame({"wave": [1, 2], "id1": [1, 1], "id2": [2, 3], "share": [0.5, None]})


@pytest.fixture
def read(tmp_path):
    def read(pairs, units=None, **choices):
        (tmp_path / "pairs.csv").write_text(pairs)
        (tmp_path / "units.csv").write_text(units or "")
        return read_network_frames(tmp_path / "pairs.csv", units and tmp_path / "units.csv", NetworkChoices(**choices))

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Wave;ID1;ID2;Share\n1;1;2;0,5\n2;1;3;NA\n",
        "Who calls whom\n\nwave\tid1\tid2\tshare\n1\t1\t2\t0.5\n\n2\t1\t3\t.\n\nSource: our survey\n",
        ",wave,id1,id2,share\n0,1.0,1.0,2.0,0.5\n1,2.0,1.0,3.0,\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_table(read, text):
    pd.testing.assert_frame_equal(read(text).pairs, ROWS, check_dtype=False)


@pytest.mark.parametrize("suffix", [".csv.gz", ".dta", ".xlsx", ".parquet"])
def test_every_format_gives_the_same_table(tmp_path, suffix):
    path = tmp_path / f"pairs{suffix}"
    {
        ".csv.gz": lambda: path.write_bytes(gzip.compress(CLEAN.encode())),
        ".dta": lambda: ROWS.to_stata(path, write_index=False),
        ".xlsx": lambda: ROWS.to_excel(path, index=False),
        ".parquet": lambda: ROWS.to_parquet(path),
    }[suffix]()
    pd.testing.assert_frame_equal(read_network_frames(path, None, NetworkChoices()).pairs, ROWS, check_dtype=False)


def test_one_id_with_a_leading_zero_keeps_all_ids_text(read):
    frames = read("from,to\n7,8\n", "id,age\n007,30\n7,40\n8,50\n")
    assert frames.pairs["from"].tolist() == ["7"]
    assert frames.units["id"].tolist() == ["007", "7", "8"]


@pytest.mark.parametrize(
    ("header", "pair"),
    [
        ("year,icpsr1,icpsr2,name1,name2", ["icpsr1", "icpsr2"]),
        ("year,age1,age2,Source,Target", ["source", "target"]),
        ("year,from_id,to_id,x,y", ["from_id", "to_id"]),
    ],
)
def test_plain_headers_say_where_the_ids_are(read, header, pair):
    assert read(f"{header}\n2000,1,2,3,4\n").choices.pair == pair


def test_choices_follow_their_columns_to_the_final_names(read):
    frames = read("A,B,Votes Shared\nx,y,1\n", "Node,Party\nx,l\ny,r\n", tie="votes shared", label="PARTY")
    assert frames.choices.tie == "votes_shared"
    assert frames.choices.label == "party"
    assert frames.choices.unit == "node"


@pytest.mark.parametrize(
    ("cells", "periods"),
    [
        (["13/01/2020", "01/02/2020"], [pd.Timestamp("2020-01-13"), pd.Timestamp("2020-02-01")]),
        (["2001.1", "2001.10"], ["2001.1", "2001.10"]),
        (["2020-01-01 08:00:00", "2020-01-01 09:00:00"], ["2020-01-01 08:00:00", "2020-01-01 09:00:00"]),
        (["2001.9", "2001.10", "2001.11"], ["2001.9", "2001.10", "2001.11"]),
        (["2001.25", "2001.5"], [2001.25, 2001.5]),
        (["09", "10"], [9, 10]),
    ],
)
def test_periods_that_are_spelled_apart_stay_apart(read, cells, periods):
    assert read("a,b,time\n" + "".join(f"x,y,{cell}\n" for cell in cells)).pairs["time"].tolist() == periods


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,whom,age1,age2\nx,y,30,40\n", "say with --pair A,B where the ids are. Its header has: who, whom"),
        ("a,b,year,month\nx,y,2000,1\n", "Pass --time year or --time month"),
        ("a,b,visit\nx,y,1\nx,y,2\n", "pass --time COLUMN"),
        ("a,b\nx,y\ny,x\nx,z\n", "Pass --directed or --undirected"),
        ("a,b,wave\nx,,1\nx,y,1\n", "row 2, column b is empty"),
        ("a,b,wave\n1,NA,1\n1,2,1\n", "row 2, column b: 'NA' is no id"),
        ("a,b,wave\nx,y,NA\nx,z,1\n", "row 2, column wave: 'NA' is no period"),
        ("a,b,wave,n\nx,y,1,5\nx,z,1\n", "row 3: it has fewer cells than the header"),
        ("a,b,date\nx,y,01/02/2020\n", "may have the day or the month first"),
        ("a,b,month\nx,y,2001.9\nx,y,2001.1\nx,y,2001.11\n", "2001.1 may be January or October"),
        ("", "is empty"),
    ],
)
def test_what_is_in_doubt_is_asked_by_name(read, text, message):
    with pytest.raises(WestphaliaError, match=message):
        read(text)
