"""Edits of the graph that leave it readable, but that no publication can be made from. Each is refused by name."""

import json
from collections.abc import Mapping
from typing import Any

import pyarrow.compute as pc

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.publish.contents import Contents
from westphalia.schema.elements import Row

LARGEST = {"ccode": 10**10, "year": 9999}
"""Two codes and a year have to fit the 64 bits of `dyad_year_key`."""
MEND = "Mend it with `westphalia query --write`."


def check_contents(contents: Contents) -> None:
    for element in (schema.STATE, schema.STATE_YEAR):
        for name in element.key:
            values = contents.history.tables[element.name][name]
            if values.null_count:
                raise WestphaliaError(f"A {element.name} has no {name}, so it cannot be published. {MEND}")
            for value in pc.min_max(values).as_py().values():
                if value is not None and not 0 <= value <= LARGEST[name]:
                    raise WestphaliaError(f"A {element.name} has the {name} {value}, which no key can hold. {MEND}")
    for name, source in contents.sources.items():
        _require(source, f"Source {name}", ("version", "sha256"))
    for name, run in contents.runs.items():
        _require(run, f"Run of {name}", ("id", "summary", "metrics"))
        if not isinstance(_parsed(run["metrics"]), Mapping):
            raise WestphaliaError(f"The metrics of the Run of {name} are no JSON object. {MEND}")


def _require(node: Row, described: str, names: tuple[str, ...]) -> None:
    for name in names:
        if not isinstance(node.get(name), str):
            raise WestphaliaError(f"The {described} has no text as its {name}, so it cannot be published. {MEND}")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None
