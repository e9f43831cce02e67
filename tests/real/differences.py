"""Every difference between our panel and peacesciencer's, and between the two dispute files, by its cause.

A cause is a condition on the publishers' own files, which are read here without our readers. A difference that meets
none is counted as unexplained.
"""

from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd

PAIR = ["ccode1", "ccode2"]
DYAD_YEAR = [*PAIR, "year"]
EPISODE = ["dispute", *PAIR]
OTHER_SEATS = {
    145: (1848, 2024),  # La Paz against Sucre
    160: (1854, 1860),  # Paraná against Buenos Aires
    220: (1941, 1942),  # Paris against Vichy
    235: (1816, 1821),  # Lisbon against Rio de Janeiro
    339: (1914, 1920),  # Durrës against Vlorë
    360: (1916, 1917),  # Iași against Bucharest
    368: (1918, 1921),  # Vilnius against Kaunas
    516: (2019, 2024),  # Bujumbura against Gitega
    640: (1816, 1922),  # Istanbul against Ankara
    705: (1997, 1998),  # Astana against Almaty
    740: (1860, 1869),  # Edo against Kyoto
    986: (2006, 2024),  # Melekeok against Koror
}
OTHER_POINTS = {140: (1960, 2024), 522: (1977, 2024), 616: (1825, 2024), 670: (1927, 2024), 986: (1994, 2005)}
"""Brasília, Djibouti, Tunis, Riyadh and Koror."""


def by_cause(differs, causes):
    """How many of the rows that differ meet each cause, and none before it."""
    counts, left = Counter(), np.asarray(differs)
    for cause, holds in (causes | {"unexplained": True}).items():
        counts[cause] = int((left & np.asarray(holds)).sum())
        left = left & ~np.asarray(holds)
    return +counts


def unequal(ours, theirs):
    return ours.fillna(-1) != theirs.fillna(-1)


def yearly(spells):
    years = [range(first, last + 1) for first, last in zip(spells["first"], spells["last"], strict=True)]
    return spells.assign(year=years).explode("year", ignore_index=True).astype({"year": int})


def among(rows, others, key):
    return pd.MultiIndex.from_frame(rows[key]).isin(pd.MultiIndex.from_frame(others[key]))


class Comparison:
    def __init__(self, directed, capitals, episodes, downloads, reference):
        """Ours are the directed panel, the `capitals` by state and year, and the `episodes` of disputes."""
        self.capitals = capitals
        self.directed, self.downloads, self.reference = directed, downloads, reference
        self.episodes = episodes.rename(
            columns={"start_ccode": "ccode1", "end_ccode": "ccode2", "from_year": "first", "to_year": "last"}
        )
        theirs = pd.read_parquet(reference / "peacesciencer_dyads.parquet").astype(dict.fromkeys(DYAD_YEAR, int))
        self.rows = directed.query("ccode1 < ccode2").reset_index().merge(theirs, how="outer", indicator=True)
        self.mid5 = pd.read_csv(downloads / "MIDA 5.0.csv").set_index("dispnum")
        self.parties = pd.read_csv(downloads / "MIDB 5.0.csv").rename(columns={"dispnum": "dispute"})
        dyadic = pd.read_csv(next(downloads.glob("dyadic_mid_*.csv")))
        self.dyadic = dyadic.query("statea < stateb").rename(
            columns={"disno": "dispute", "statea": "ccode1", "stateb": "ccode2", "strtyr": "first"}
        )

    @cached_property
    def crossed(self):
        """MID 5's side A against its side B, by year, where the two may have had a day in common."""
        spells = self.parties.eval("start = styear * 10000 + stmon * 100").eval("end = endyear * 10000 + endmon * 100")
        spells = spells.assign(
            start=spells["start"] + spells["stday"].replace(-9, 1), end=spells["end"] + spells["endday"].replace(-9, 31)
        )
        pairs = spells.merge(spells, on="dispute", suffixes=("1", "2"))
        pairs = pairs.query("ccode1 < ccode2 and sidea1 != sidea2 and start1 <= end2 and start2 <= end1")
        first, last = pairs[["styear1", "styear2"]].max(axis=1), pairs[["endyear1", "endyear2"]].min(axis=1)
        return yearly(pairs[EPISODE].assign(first=first, last=last))

    def has(self, records):
        return among(self.rows, records, DYAD_YEAR)

    def keys(self):
        return by_cause(self.rows["_merge"] != "both", {})

    def major(self):
        return by_cause(self.rows.eval("major1 != cowmaj1 or major2 != cowmaj2"), {})

    def mid_ongoing(self):
        return self._disputes("mid_ongoing", "cowmidongoing", self.dyadic, self.crossed)

    def mid_onset(self):
        onsets = (records.query("year == first") for records in (self.dyadic, self.crossed))
        return self._disputes("mid_onset", "cowmidonset", *onsets)

    def _disputes(self, ours, theirs, dyadic, crossed):
        only_ours, only_theirs = self.rows[ours] > self.rows[theirs], self.rows[ours] < self.rows[theirs]
        only_theirs &= ~self.has(dyadic)
        causes = {
            "dispute only in MID 5": only_theirs & self.has(crossed[~crossed["dispute"].isin(self.dyadic["dispute"])]),
            "pair only in MID 5": only_theirs & self.has(crossed[~among(crossed, self.dyadic, EPISODE)]),
            "dispute only in Dyadic MID": only_ours & self.has(dyadic[~dyadic["dispute"].isin(self.mid5.index)]),
            "pair only in Dyadic MID": only_ours & self.has(dyadic[~among(dyadic, self.crossed, EPISODE)]),
            "other years": only_theirs & self.has(crossed.query("not first <= 2010 < year"))
            | only_ours & self.has(dyadic) & ~self.has(crossed),
        }
        return by_cause(unequal(self.rows[ours], self.rows[theirs]), causes)

    def dispute(self):
        rows = self.rows.dropna(subset=["dispute", "dispnum"]).astype({"dispute": int, "dispnum": int})
        key = [*DYAD_YEAR, "dispute"]
        ours_in_mid5 = among(rows, self.crossed, key)
        theirs_in_ours = among(rows.assign(dispute=rows["dispnum"]), yearly(self.episodes), key)
        causes = {
            "several disputes": ours_in_mid5 | theirs_in_ours,
            "another number": among(rows, self.dyadic, key) & ~ours_in_mid5,
        }
        return by_cause(rows["dispute"] != rows["dispnum"], causes)

    def fatal_onset(self):
        rows = self.rows.query("mid_onset == 1 and cowmidonset == 1")
        theirs = np.sign(rows["fatality"].replace(-9, np.nan))
        onsets = self.dyadic.query("year == first").drop_duplicates([*DYAD_YEAR, "dispute"])
        parties = self.parties.groupby("dispute")
        own_rows = self.dyadic.groupby("dispute")
        doubted = (parties["fatality"].min() < 0) | (own_rows[["fatleva", "fatlevb"]].min().min(axis=1) < 0)
        fatal, number = rows["fatal_onset"], rows["dispnum"]
        causes = {
            "another dispute": (rows["dispute"] != number)
            | among(rows, onsets[onsets.duplicated(DYAD_YEAR)], DYAD_YEAR),
            "deaths of other pairs": (number.map(parties["ccode"].nunique()) > 2) & (theirs != 0),
            "deaths known in part": (fatal == 1)
            & ((number.map(own_rows["fatlev"].max()) > 0) | (number.map(parties["fatality"].max()) > 0)),
            "a state's deaths unknown": fatal.isna() & number.map(doubted).eq(True),
            "no state has deaths": (fatal == 0) & theirs.isna() & number.map(parties["fatality"].min()).eq(0),
        }
        return by_cause(unequal(fatal, theirs), causes)

    def peace_years(self):
        rows = self.rows.assign(differs=unequal(self.rows["mid_ongoing"], self.rows["cowmidongoing"]))
        rows["agreed"] = rows.eval("mid_ongoing == 1 and cowmidongoing == 1")
        # The last year before this one in which either has a dispute is not one that both have.
        last = rows["differs"].where(rows["differs"] | rows["agreed"]).astype(float)
        pairs = [rows[name] for name in PAIR]
        earlier = last.groupby(pairs).ffill().groupby(pairs).shift() == 1
        return by_cause(unequal(rows["peace_years"], rows["cowmidspell"]), {"an earlier difference": earlier})

    def war(self):
        rows = self.rows
        wars = self.dyadic[self.dyadic.groupby("dispute")["hihost"].transform("max") == 5]
        parties = pd.read_csv(self.downloads / "Inter-StateWarData_v4.0.csv", lineterminator="\r")
        resumed = yearly(parties.query("StartYear2 > 0").rename(columns={"StartYear2": "first", "EndYear2": "last"}))
        in_second_period = [among(rows, resumed.rename(columns={"ccode": side}), [side, "year"]) for side in PAIR]
        causes = {
            "opposed later": (rows["war"] == 0) & (rows.groupby(PAIR)["war"].shift(-1) == 1),
            "not opposed": (rows["war"] == 0) & ~self.has(wars.query("hihost == 5")),
            "a second period": (rows["war"] == 1) & np.any(in_second_period, axis=0),
        }
        return by_cause(unequal(rows["war"], rows["cowinterongoing"]), causes)

    def contiguity(self):
        spells = pd.read_csv(self.downloads / "contdir.csv")
        spells = spells.rename(columns={"statelno": "ccode1", "statehno": "ccode2", "conttype": "contiguity"})
        spells = yearly(spells.assign(first=spells["begin"] // 100, last=spells["end"] // 100))
        in_file = among(self.rows.fillna({"contiguity": 0}), spells, [*DYAD_YEAR, "contiguity"])
        causes = {
            "change within the year": in_file & self.has(spells.query("year == first and begin % 100 > 1")),
            "border lost": in_file & (self.rows["conttype"] == 0),
        }
        return by_cause(unequal(self.rows["contiguity"], self.rows["conttype"]), causes)

    @cached_property
    def atop(self):
        """ATOP's own pairs, on the rows of our directed panel."""
        pairs = pd.read_csv(self.reference / "atop_directed_dyad_years.csv.gz").set_index(DYAD_YEAR)
        return pairs.reindex(self.directed.query("year <= 2018").index, fill_value=0)

    def defends(self):
        return by_cause(unequal(self.directed["defends"], self.atop["atop_defense"].reindex(self.directed.index)), {})

    def obligations(self):
        names = {"defense": "defense", "offense": "offense", "neutrality": "neutral"}
        names |= {"nonaggression": "nonagg", "consultation": "consul"}
        reverse = self.atop.reindex(pd.MultiIndex.from_frame(self.rows[["ccode2", "ccode1", "year"]]))
        counts = Counter()
        for ours, theirs in names.items():
            causes = {
                "owed one way": (self.rows[ours] == 1) & (reverse[f"atop_{theirs}"] == 1).to_numpy(),
                "a phase ends": self.rows.eval("ccode1 == 90 and ccode2 == 92 and year == 1888"),
            }
            counts += by_cause(unequal(self.rows[ours], self.rows[f"atop_{theirs}"]), causes)
        return counts

    def shared_igos(self):
        statuses = pd.read_csv(self.downloads / "state_year_formatv3.zip").drop(columns="state")
        statuses = statuses.set_index(["ccode", "year"])
        rows = self.rows[unequal(self.rows["shared_igos"], self.rows["dyadigos"])]
        one, other = (statuses.reindex(pd.MultiIndex.from_frame(rows[[side, "year"]])).to_numpy() for side in PAIR)
        full = ((one == 1) & (other == 1)).sum(axis=1)
        with_associates = (np.isin(one, [1, 2]) & np.isin(other, [1, 2])).sum(axis=1)
        associates = (rows["shared_igos"] == full) & (rows["dyadigos"] == with_associates)
        return by_cause(np.ones(len(rows), dtype=bool), {"associates": associates})

    def capital_distance(self):
        rows = self.rows
        ours, theirs = rows["capital_distance"], rows["capdist"]

        def with_any(state_years):
            return np.any([among(rows, state_years.rename(columns={"ccode": c}), [c, "year"]) for c in PAIR], axis=0)

        def listed(periods):
            return with_any(yearly(pd.DataFrame(periods, index=["first", "last"]).T.reset_index(names="ccode")))

        capitals = self.capitals.dropna()
        before = capitals.groupby("ccode")["capital"].shift()
        moves = capitals[before.notna() & (capitals["capital"] != before)]
        causes = {
            "rounding": (ours - theirs).abs() <= 25 + 0.005 * theirs,
            "year of a move": with_any(moves),
            "another seat": listed(OTHER_SEATS),
            "another point": listed(OTHER_POINTS),
        }
        return by_cause(unequal(ours, theirs), causes)

    def mid5_and_dyadic_mid(self):
        """The two files after our reconciliation. Each kind is a disagreement between the publishers."""
        ours = self.episodes.groupby(EPISODE).agg({"first": "min", "last": "max", "hostility": "max"})
        theirs = self.crossed.groupby(EPISODE).agg({"first": "min", "last": "max"})
        pairs = ours.join(theirs.add_suffix("_mid5"), how="outer").reset_index()
        pairs = pairs[pairs["dispute"].isin(self.mid5.index) & pairs["dispute"].isin(self.episodes["dispute"])]
        both = pairs.dropna(subset=["first", "first_mid5"])
        states = self.parties.groupby("dispute")["ccode"].nunique()
        two = self.episodes[self.episodes["dispute"].map(states) == 2].groupby("dispute")[["hostility", "fatality"]]
        two = two.max().join(self.mid5[["hostlev", "fatality"]].add_suffix("_mid5"))
        return +Counter(
            {
                "disputes only in MID 5": len(set(self.mid5.index) - set(self.episodes["dispute"])),
                "disputes only in Dyadic MID": len(set(self.episodes["dispute"]) - set(self.mid5.index)),
                "pairs only in MID 5": pairs["first"].isna().sum(),
                "pairs only in Dyadic MID": pairs["first_mid5"].isna().sum(),
                "another first year": both.eval("first != first_mid5").sum(),
                "another last year": both.eval("last != last_mid5").sum(),
                "cut off in 2010": both.eval("last <= 2010 < last_mid5").sum(),
                "another hostility": two.eval("hostility != hostlev_mid5").sum(),
                "deaths only in Dyadic MID": two.eval("fatality > 0 >= fatality_mid5").sum(),
                "deaths only in MID 5": ((two["fatality_mid5"] > 0) & ~(two["fatality"] > 0)).sum(),
                "another number of deaths": two.eval("fatality > 0 and 0 < fatality_mid5 != fatality").sum(),
            }
        )
