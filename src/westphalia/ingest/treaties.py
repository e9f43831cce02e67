"""The tables that either alliance source gives."""

import pandas as pd

from westphalia import schema
from westphalia.ingest.spells import span
from westphalia.schema.table import Table

OBLIGATIONS = [duty.name for duty in schema.OBLIGATIONS]


def treaty_tables(source: str, members: pd.DataFrame, pairs: pd.DataFrame) -> tuple[Table, ...]:
    """Both tables hold `alliance`, a spell and obligations; `members` has `ccode`, `pairs` two codes and `defenders`.

    A pair that promises non-aggression and nothing else is not allied.
    """
    duties = [name for name in OBLIGATIONS if name in members]
    alliances = span(members, ["alliance"]).join(members.groupby("alliance")[duties].max())
    signed = members.rename(columns={"ccode": "start_ccode", "alliance": "end_id"}).assign(end_source=source)
    pairs = pairs.assign(source=source)
    pact = (pairs["nonaggression"] == 1) & (pairs[duties].sum(axis=1) == 1)
    return (
        Table(schema.ALLIANCE, alliances.reset_index(names="id").assign(source=source)),
        Table(schema.SIGNED, signed),
        Table(schema.ALLIED_WITH, pairs[~pact]),
        Table(schema.NONAGGRESSION_WITH, pairs[pact].drop(columns=[*duties, "defenders"])),
    )
