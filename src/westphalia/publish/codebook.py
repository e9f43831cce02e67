"""What goes beside a panel: a codebook, and the BibTeX of the sources that it used."""

from collections import Counter
from collections.abc import Iterable

import pyarrow as pa

from westphalia.schema.elements import Row
from westphalia.states.panel import Panel


def count_missing(table: pa.Table) -> Counter[str]:
    return Counter({name: table[name].null_count for name in table.column_names})


def codebook(panel: Panel, missing: Counter[str]) -> pa.Table:
    """A row per column. Where a column rests on several sources, its coverage is the years that all of them have."""
    rows = []
    for column in panel.columns:
        about, names = column.about, sorted(column.sources)
        loaded = [panel.sources[name] for name in names if name in panel.sources]
        covered = bool(names) and len(loaded) == len(names)
        limiting = [panel.sources[name] for name in column.limiting_sources if name in panel.sources]
        dated = covered and bool(limiting) and all("first_year" in source for source in limiting)
        if column.period == "month" and set(names) == {"states"}:  # Its last states stand in for later months.
            dated = False
        late = int(column.lagged) if column.period == "year" else column.years_late
        rows.append(
            {
                "column": about.name,
                "meaning": about.meaning + (f", in the {column.period} before" if column.lagged else ""),
                "unit": about.unit or {"flag": "0 or 1", "integer": "", "float": ""}.get(about.kind, about.kind),
                "source": "; ".join(panel.sources.get(name, {}).get("title", name) for name in names)
                or "your own edits",
                "version": "; ".join(source["version"] for source in loaded) if covered or not names else "not loaded",
                "first_year": max(source["first_year"] for source in limiting) + late if dated else None,
                "last_year": min(source["last_year"] for source in limiting) + late if dated else None,
                "share_missing": round(missing[about.name] / max(panel.rows, 1), 6),
                "edited": int(about.name in panel.edited),
            }
        )
    return pa.Table.from_pylist(rows)


def bibliography(sources: Iterable[Row]) -> str:
    return "".join(f"{source['bibtex']}\n\n" for source in sources if "bibtex" in source)
