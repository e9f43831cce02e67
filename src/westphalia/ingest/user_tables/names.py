"""The variables of a user's table: a column, a name and a kind for each."""

from collections.abc import Sequence

import polars as pl

from westphalia.errors import unknown
from westphalia.ingest.spelling import matching, slug
from westphalia.ingest.user_tables import usual_headers as usual
from westphalia.ingest.user_tables.choices import Account, Choices, option
from westphalia.ingest.user_tables.grid import Grid
from westphalia.ingest.user_tables.layout import Layout
from westphalia.ingest.user_tables.rows import VARIABLE, header_of, keys_of, value_column
from westphalia.ingest.user_tables.shapes import check_size
from westphalia.schema.elements import Kind, Property

KEYS = {"year", "ccode", "start_ccode", "end_ccode"}


def name_variables(
    rows: pl.DataFrame, names: Sequence[str], grid: Grid, layout: Layout, choices: Choices, account: Account
) -> tuple[pl.DataFrame, list[Property]]:
    """The rows with a column for each variable that the user wants, under its final name."""
    columns = {header_of(name): name for name in names}
    meanings = {column.header: column.meaning or column.written for column in grid.columns}
    if layout.variable is not None:
        rows, columns = _spread(rows, columns, grid, choices)
        if (title := usual.first_of(grid.headers, usual.VARIABLE_TITLE)) is not None:
            titles = pl.DataFrame(
                {"code": grid.columns[layout.variable].spelled(), "title": grid.columns[title].spelled()}
            )
            meanings = dict(titles.unique("code").rows())
        account.reading.append(f"Variables: named by {grid.headers[layout.variable]}.")
    headers = list(columns)
    called = list(headers)
    for old, new in choices.rename.items():
        if not (positions := matching(headers, old)):
            raise unknown("column", old, headers)
        called[positions[0]] = new
    final = [slug(f"{choices.prefix} {slug(name)}" if choices.prefix else name) for name in called]
    chosen: list[int] = []
    dating = layout.calendar.columns.values() if layout.calendar else [layout.year]
    harmless = {*layout.countries, *dating, *(() if layout.wide else layout.values)}  # Keys, or noted as not read
    for name in choices.columns:
        positions = matching(final, name) or matching(called, name) or matching(headers, name)
        if not positions and not harmless.intersection(matching(grid.headers, name)):
            raise unknown("column", name, final)
        chosen += positions
    variables: dict[str, Property] = {}
    kept = []
    for at in dict.fromkeys(chosen or range(len(headers))):
        header, name = headers[at], final[at]
        if name in variables or name in KEYS or name == layout.period:
            other = repr(variables[name].meaning) if name in variables else "a key"
            account.questions.append(
                f"{grid.name}: {header!r} and {other} would both be called {name}. "
                f"Pass {option('rename', f'{header}={name}_again')}."
            )
            continue
        values = rows[columns[header]]
        variables[name] = Property(name, _kind(values), meanings.get(header) or header)
        kept.append(values.alias(name))
    return rows.select(keys_of(rows)).hstack(kept), list(variables.values())


def _spread(
    rows: pl.DataFrame, columns: dict[str, str], grid: Grid, choices: Choices
) -> tuple[pl.DataFrame, dict[str, str]]:
    """A column for each name in the variable column, and for each stem if there are several."""
    keys = [name for name in keys_of(rows) if name != VARIABLE]
    spread = rows.select(keys).unique(maintain_order=True)
    check_size(grid, len(spread) * rows[VARIABLE].n_unique() * len(columns))
    rows = rows.join(spread.with_row_index("position in spread"), on=keys, maintain_order="left")
    added = {}
    for (variable,), part in rows.partition_by(VARIABLE, as_dict=True).items():
        for header, name in columns.items():
            if part[name].count():
                label = str(variable) if len(columns) == 1 else f"{variable} {header}"
                added[label] = (
                    part[name]
                    .clear(len(spread))
                    .scatter(part["position in spread"], part[name])
                    .alias(value_column(label))
                )
    return spread.hstack(list(added.values())), {label: values.name for label, values in added.items()}


def _kind(values: pl.Series) -> Kind:
    if values.dtype == pl.Boolean:
        return "flag"
    if values.dtype == pl.Date:
        return "date"
    if values.dtype == pl.String:
        return "text"
    return (
        "integer"
        if values.dtype.is_integer() or ((values == values.floor()) & (values.abs() < 2**53)).all()
        else "float"
    )
