"""Fill the generated parts of the docs from the declarations in the code. A test fails when they are stale.

uv run python scripts/write_docs.py
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from westphalia import plugins, schema
from westphalia.ingest.source import Source
from westphalia.pipeline import registry
from westphalia.publish import star
from westphalia.schema.elements import Element, Relationship, family
from westphalia.settings import Settings
from westphalia.states import leader_panel, leaders
from westphalia.states.catalogue import DYAD_KEYS, built_in

DOCS = Path(__file__).parents[1] / "docs"
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def element(declared: Element) -> str:
    title = declared.name
    if isinstance(declared, Relationship):
        title = f"({declared.start.name})-[:{title}]-{'' if declared.symmetric else '>'}({declared.end.name})"
    key = f" Key: {code(declared.key)}." if declared.key else ""
    rows = [
        (f"`{known.name}`", known.kind, known.meaning + (f" ({known.unit})" if known.unit else ""), family(known.owner))
        for known in declared.properties
    ]
    header = ["Property", "Type", "Meaning", "Written by"][: 3 + any(row[3] for row in rows)]
    listing = "\n" + table(header, (row[: len(header)] for row in rows)) if rows else ""
    return f"### `{title}`\n\n{declared.meaning}{key} Created by {code(declared.owners)}.\n{listing}"


def source(declared: Source) -> str:
    files = [
        (
            f"`{role}`",
            f"`{file.name}`" + " (optional)" * (file.optional and not declared.gather),
            ", ".join(f"{release.rows:,}" + f" ({name})" * bool(name) for name, release in file.releases.items()),
            f"<{file.url}>" if file.url else "never downloaded",
        )
        for role, file in declared.files.items()
    ]
    header = ["Role", "File", "Rows (release)", "Address"]
    errata = "".join(f"- {erratum.reason}\n" for erratum in declared.errata)
    return (
        f"### `{declared.name}`: {declared.title}\n\n{'Optional. ' * declared.optional}Covers {declared.coverage}. "
        f"{declared.terms.text}\n\n"
        f"Cite: {' '.join(map(str, declared.references))}\n\n{table(header, files)}"
        + (f"\nErrata:\n\n{errata}" if errata else "")
    )


def sources() -> str:
    listed = [*registry.sources(Settings.model_construct(indicators=("SP.POP.TOTL",))), registry.ALLIANCES["cow"]]
    return "\n".join(map(source, listed))


def dyad_columns() -> str:
    keys = [(f"`{known.name}`", known.meaning, "", "") for known in DYAD_KEYS]
    optional = {source.name for source in plugins.declared(plugins.SOURCES) if source.optional}
    rest = [
        (
            f"`{column.name}`",
            f"{column.meaning} ({column.unit})" if column.unit else column.meaning,
            column.role + (", with hindsight" if column.hindsight else ""),
            "once loaded" if column.listed == "default" and column.source in optional else column.listed,
        )
        for column in built_in().declared("pair")
    ]
    return table(["Column", "Meaning", "Role", "Comes"], keys + rest)


def state_columns() -> str:
    rows = [
        (
            f"`{column.name}`",
            f"{column.meaning} ({column.unit})" if column.unit else column.meaning,
            f"`{column.source}`" + (", with hindsight" if column.hindsight else ""),
            "on `StateYear`" if getattr(column, "stored", None) else "computed",
        )
        for column in built_in().declared("unit")
        if column.listed == "by name" and not column.descriptive
    ]
    return table(["Column", "Meaning", "Source", "Is"], rows)


def leader_columns() -> str:
    columns = (*leaders.COLUMNS.values(), *leader_panel.DISPUTES)
    rows = (
        (f"`{column.name}`", f"{column.meaning} ({column.unit})" if column.unit else column.meaning)
        for column in columns
    )
    return table(["Column", "Meaning"], rows)


def star_tables() -> str:
    layouts = sorted((*star.LAYOUTS, star.about.COLUMNS), key=lambda layout: "dfba".index(layout.name[0]))
    return table(["Table", "One row is", "Key"], ((f"`{each.name}`", each.grain, f"`{each.key}`") for each in layouts))


PARTS = {
    "star": star_tables,
    "nodes": lambda: "\n".join(map(element, schema.nodes())),
    "relationships": lambda: "\n".join(map(element, schema.relationships())),
    "sources": sources,
    "dyad_columns": dyad_columns,
    "state_columns": state_columns,
    "leader_columns": leader_columns,
}


def filled(page: str) -> str:
    return GENERATED.sub(lambda part: part[1] + PARTS[part[2]]() + part[3], page)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")
