"""Adding a table of the user's."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from westphalia.api.calls import Calls
from westphalia.states.years import YearsLike

log = logging.getLogger(__name__)


class TableCalls(Calls):
    def add(
        self,
        table: pd.DataFrame | str | os.PathLike[str],
        name: str,
        *,
        country: str | Sequence[str] = (),
        codes: str | None = None,
        map: Mapping[str, str | int] | None = None,
        territory: str | None = None,
        year: str | None = None,
        monthly: bool = False,
        month: str | None = None,
        date_order: str | None = None,
        start: str | None = None,
        end: str | None = None,
        years: YearsLike = None,
        where: Mapping[str, object] | None = None,
        variable: str | None = None,
        aggregate: str | None = None,
        fill: float | None = None,
        gaps: str | None = None,
        directed: bool | None = None,
        columns: str | Sequence[str] = (),
        missing: str | float | Sequence[str | float] = (),
        text: str | Sequence[str] = (),
        rename: Mapping[str, str] | None = None,
        prefix: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        decimal: str | None = None,
        dry_run: bool = False,
    ) -> list[str]:
        """Write a table of states or pairs to the graph, as `westphalia add` does with the same options.

        Args:
            table: A DataFrame, or the path of a file.
            name: The table's name. One of the same name is replaced.
            country: The country column, or two for pairs. By default, those with usual headers, which must agree.
            codes: How countries are written: name, iso3, iso2, iso-numeric, cow or gw.
            map: The country that a label means, or "" to leave the label out.
            territory: "today" leaves out the years in which a state had another territory, and "then" keeps them.
            year: The column of years or dates.
            monthly: Read the table by month. One with a row for each month is read so anyway.
            month: The column of months or dates. It implies `monthly`.
            date_order: "dmy" or "mdy", where the dates of a monthly table fit both.
            start: The column in which a spell begins.
            end: The column of its last year or day.
            years: The years that the table covers, such as "1950:2020".
            where: Only the rows with these values in these columns.
            variable: The column that names each row's variable.
            aggregate: How the rows of one year or month are combined: count, sum, mean, max or min.
            fill: The value of each state or pair that has no row in a covered year or month.
            gaps: In a monthly table, whether a day or month without any row is "missing" or "quiet".
            directed: Whether a pair's value holds only from the first state to the second.
            columns: Only these variables.
            missing: Further marks or codes for no value, such as -99.
            text: Columns to keep as they are written.
            rename: New names by old.
            prefix: A word to put before the name of every variable.
            sheet: The sheet of a workbook, or the object in an .rda file.
            encoding: That of a text file, such as "cp1250".
            decimal: The decimal mark of numbers that are written as text.
            dry_run: Write nothing, and put how the table was read before the remarks.

        Returns:
            The remarks: what was left out, and what a rule decided.

        Example:
            graph.add(coups, "coups", aggregate="count", fill=0)
        """
        from westphalia.ingest.user_tables.choices import choices_from
        from westphalia.pipeline.adding import add_frame, add_table
        from westphalia.pipeline.job import exclusively

        choices = choices_from(
            name,
            lists={"country": country, "columns": columns, "missing": missing, "text": text},
            mappings={"map": map, "where": where, "rename": rename},
            years=years,
            codes=codes,
            territory=territory,
            year=year,
            monthly=monthly or None,
            month=month,
            date_order=date_order,
            gaps=gaps,
            start=start,
            end=end,
            variable=variable,
            aggregate=aggregate,
            fill=fill,
            directed=directed,
            prefix=prefix,
            sheet=sheet,
            encoding=encoding,
            decimal=decimal,
        )
        graph = self._graph
        with nullcontext() if dry_run else exclusively(graph.settings):
            if isinstance(table, str | os.PathLike):
                read = add_table(graph, graph.settings, Path(table), choices, named=True, dry_run=dry_run).read
            else:
                read = add_frame(graph, table, choices, dry_run=dry_run).read
        for line in read.reading:
            log.info("%s", line)
        for remark in read.remarks:
            log.warning("%s", remark)
        return [*read.reading, *read.remarks] if dry_run else read.remarks
