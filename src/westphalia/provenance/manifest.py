"""The manifest of a panel or a fit: all that decides it, and none of a publisher's rows."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version

from westphalia.provenance import Provenance, UserEdit
from westphalia.schema.elements import Row, family
from westphalia.words import count, some

FORMAT = 1
OF_A_FIT = "run.manifest.json"
LISTED_EDITS = 1000
"""Beyond this many, edits are counted and enter the checksums, but are not listed."""


def describe(command: str, options: Row, provenance: Provenance, edits: Sequence[UserEdit] | None = None) -> Row:
    """A manifest without its `output`. `edits` are those that bear on it, by default all of the provenance's."""
    edits = provenance.edits if edits is None else edits
    publishers = {name: source for name, source in provenance.sources.items() if family(name) != "user"}
    users = {name: source for name, source in provenance.sources.items() if name not in publishers}
    used, unedited = provenance.checksums
    return {
        "format": FORMAT,
        "westphalia": version("westphalia"),
        "command": command,
        "options": options,
        "sources": {name: _source(source) for name, source in publishers.items()},
        "your_tables": {name: json.loads(source["files"])["table"] for name, source in users.items()},
        "results": {name: run["id"] for name, run in provenance.runs.items()},
        "inputs": {name: {"used": used.get(name), "unedited": unedited.get(name)} for name in used | unedited},
        "edits": {"count": len(edits), "listed": [_edit(edit) for edit in edits[:LISTED_EDITS]]},
    }


def with_manifest(files: Mapping[str, bytes], command: str, run: Row, provenance: Provenance) -> dict[str, bytes]:
    """A fit's files, and its manifest among them. `run` has its `parameters`, its `seed` and perhaps its `version`."""
    options = run["parameters"] | {"seed": run["seed"]}
    output = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    described = describe(command, options, provenance) | {"code": run.get("version"), "output": {"sha256": output}}
    return {**files, OF_A_FIT: as_bytes(described)}


def as_bytes(manifest: Row) -> bytes:
    return json.dumps(manifest, indent=2, ensure_ascii=False).encode() + b"\n"


def _source(source: Row) -> Row:
    files = {file["name"]: file["sha256"] for file in json.loads(source["files"]).values()}
    return {"title": source["title"], "release": source["version"], "sha256": source["sha256"], "files": files}


def _edit(edit: UserEdit) -> Row:
    listed = {"where": edit.where, "change": edit.change, "values": edit.values}
    return listed | {"follows_from_another": True} if edit.follows else listed


def differing_inputs(then: Row, now: Row) -> list[str]:
    """Each way in which the inputs of two manifests differ, in a sentence."""
    causes = [*differing_sources(then, now), *_differing_edits(then["edits"], now["edits"])]
    changed = [name for name in then["inputs"] | now["inputs"] if then["inputs"].get(name) != now["inputs"].get(name)]
    if changed:
        causes.append(f"These inputs hold other values: {some(changed)}.")
    if then["westphalia"] != now["westphalia"]:
        causes.append(f"It was made by Westphalia {then['westphalia']}, and this is {now['westphalia']}.")
    return causes


def differing_sources(then: Row, now: Row) -> Iterator[str]:
    for name, old, new in _differing(then["sources"], now["sources"]):
        yield f"The source {name} was {_release(old)}, and is {_release(new)}."
    for name, old, new in _differing(then["your_tables"], now["your_tables"]):
        yield f"Your table {name.partition(':')[2]} was {_table(old)}, and is {_table(new)}."
    for name, old, new in _differing(then["results"], now["results"]):
        yield f"The result of {name} was {old or 'absent'}, and is {new or 'absent'}."


def _differing(then: Row, now: Row) -> Iterator[tuple[str, Row, Row]]:
    return ((name, then.get(name, {}), now.get(name, {})) for name in then | now if then.get(name) != now.get(name))


def _release(source: Row) -> str:
    return f"release {source['release']} (checksum {source['sha256'][:12]})" if source else "not loaded"


def _table(table: Row) -> str:
    if not table:
        return "not added"
    options = f", with {json.dumps(table['options'])}" if table.get("options") else ""
    return f"{table['name']} (checksum {table['sha256'][:12]}{options})"


def _differing_edits(then: Row, now: Row) -> Iterator[str]:
    for listed, others, wording in ((now, then, "now, and not in the manifest"), (then, now, "in the manifest only")):
        if only := [edit for edit in listed["listed"] if edit not in others["listed"]]:
            yield f"{count(len(only), 'edit')} bearing on it {wording}: {_some_edits(only)}."
    if then["count"] != now["count"] and max(then["count"], now["count"]) > LISTED_EDITS:
        yield f"There were {count(then['count'], 'edit')} in all, and there are {now['count']:,}."


def _some_edits(edits: Sequence[Row]) -> str:
    def in_words(edit: Row) -> str:
        values = some([f"{name} = {value}" for name, value in edit["values"].items()], 3)
        return f"{edit['where']} {edit['change']}" + (f" to {values}" if edit["change"] == "changed" else "")

    return "; ".join(map(in_words, edits[:3])) + (f"; and {len(edits) - 3:,} more" if len(edits) > 3 else "")
