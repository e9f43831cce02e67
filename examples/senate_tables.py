"""Write the two tables of docs/senate.md into the current folder, from Voteview's roll calls.

uv run python examples/senate_tables.py [FOLDER]

FOLDER holds Voteview's `S080_members.csv` and `S080_votes.csv`, and so on. Without it they are downloaded.
"""

import sys

import numpy as np
import pandas as pd

VOTEVIEW = "https://voteview.com/static/data/out"
CONGRESSES = range(80, 118)
PARTIES = {100: "D", 200: "R"}
YEA, NAY = (1, 2, 3), (4, 5, 6)
"""Cast codes. Paired and announced votes count, but "present" and absences do not."""


def read(folder: str | None, congress: int, table: str) -> pd.DataFrame:
    return pd.read_csv(f"{folder or f'{VOTEVIEW}/{table}'}/S{congress:03}_{table}.csv")


def senators(members: pd.DataFrame) -> pd.DataFrame:
    """Voteview also lists the president."""
    members = members[members["chamber"] == "Senate"].sort_values("icpsr")
    party = members["party_code"].map(PARTIES).fillna("other")
    return members[["congress", "icpsr"]].assign(name=members["bioname"], state=members["state_abbrev"], party=party)


def agreement(members: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    """A row for each pair of one Congress's senators. Without a roll call in common, their share is missing."""
    ids = members["icpsr"].to_numpy()
    casts = votes.pivot(index="icpsr", columns="rollnumber", values="cast_code").reindex(ids)
    yea, nay = (casts.isin(codes).to_numpy(int) for codes in (YEA, NAY))
    first, second = np.triu_indices(len(ids), 1)
    pairs = pd.DataFrame({"congress": members["congress"].iloc[0], "icpsr1": ids[first], "icpsr2": ids[second]})
    pairs["common"] = ((yea + nay) @ (yea + nay).T)[first, second]
    pairs["agreed"] = (yea @ yea.T + nay @ nay.T)[first, second]
    return pairs.assign(share_agreed=(pairs["agreed"] / pairs["common"]).round(4))


def main(folder: str | None = None) -> None:
    members = {congress: senators(read(folder, congress, "members")) for congress in CONGRESSES}
    pairs = [agreement(members[congress], read(folder, congress, "votes")) for congress in CONGRESSES]
    pd.concat(members.values()).to_csv("members.csv", index=False)
    pd.concat(pairs).to_csv("pairs.csv.gz", index=False)


if __name__ == "__main__":
    main(*sys.argv[1:2])
