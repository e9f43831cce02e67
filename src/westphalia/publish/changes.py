"""What one publication changed since the last, in sentences."""

from westphalia import schema
from westphalia.publish.contents import Contents
from westphalia.schema.elements import Row
from westphalia.words import count


def describe_state(contents: Contents) -> Row:
    described_apart = {schema.SOURCE.name, schema.RUN.name}
    return {
        "sources": {name: [source["version"], source["sha256"]] for name, source in contents.sources.items()},
        "runs": {name: run["id"] for name, run in contents.runs.items()},
        "tables": {
            name: [file.rows, file.sha256[:16]]
            for name, file in contents.graph_files.items()
            if name not in described_apart
        },
    }


def changes_between(old: Row | None, new: Row) -> list[str]:
    if not old:
        sizes = count(len(new["sources"]), "source"), count(len(new["runs"]), "result")
        return [f"This is the first publication: {' and '.join(sizes)}."]
    changes = [f"The source {name} was removed." for name in old["sources"] if name not in new["sources"]]
    for name, (version, _) in _changed(old["sources"], new["sources"]).items():
        before = old["sources"].get(name, [None])[0]
        what = "is new" if before is None else "has new files" if before == version else f"was {before}"
        changes.append(f"The source {name}, version {version}, {what}.")
    changes += [f"The analysis {name} has a new result." for name in _changed(old["runs"], new["runs"])]
    for name, (rows, _) in _changed(old["tables"], new["tables"]).items():
        before = old["tables"].get(name, [0])[0]
        changes.append(
            f"{name} has " + ("other values." if rows == before else f"{count(rows, 'row')}, after {before:,}.")
        )
    return changes + [f"{name} was removed." for name in old["tables"] if name not in new["tables"]]


def _changed(old: Row, new: Row) -> Row:
    return {name: value for name, value in new.items() if old.get(name) != value}
