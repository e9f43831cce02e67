"""Fitting formulas to the states or to a user's network, and saving the table, its manifest and its references."""

import inspect
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from westphalia import methods
from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.panels import PanelOptions, read_rows
from westphalia.methods.ergm.terms import as_plain_formula, variables_in
from westphalia.methods.estimates.formula import columns_in, parse
from westphalia.methods.estimates.result import FitResult
from westphalia.methods.estimates.table import Table, side_by_side
from westphalia.network.temporal import TemporalNetwork
from westphalia.output.result_folders import write_to_users_folder
from westphalia.pipeline.networks import open_network
from westphalia.pipeline.out_folders import check_out
from westphalia.provenance import Provenance
from westphalia.provenance.manifest import with_manifest
from westphalia.publish.codebook import bibliography
from westphalia.states.panel import Design
from westphalia.words import count, some

log = logging.getLogger(__name__)
COMMAND = "fit"
MODELS = ("regress", "ame", "tergm")
ROW_CAUSES = {"drop_joiners": "A joiner's dispute", "drop_ongoing": "A dispute is still going on"}


@dataclass(frozen=True)
class Column:
    """One fit of the table."""

    formula: str
    model: str
    options: Mapping[str, Any]
    """Those that the user gave and that its method takes."""

    @property
    def variables(self) -> list[str]:
        return variables_in(self.formula) if self.model == "tergm" else parse(self.formula).variables


@dataclass(frozen=True, kw_only=True)
class Rows:
    """The chosen rows, and what is to be said of them."""

    network: TemporalNetwork
    provenance: Provenance
    description: str
    dropped: Mapping[str, int] = field(default_factory=dict)
    bibtex: str = ""


def columns_for(by_column: Mapping[str, Sequence[str]], shared: Mapping[str, Any]) -> list[Column]:
    """Each of `by_column`, which has `formula` and `model`, is given once for all columns or once for each."""
    by_column = {name: values for name, values in by_column.items() if values}
    if "formula" not in by_column:
        raise WestphaliaError("Give a formula, as in 'mid_onset ~ land_contiguity + min_democracy'.")
    number = max(map(len, by_column.values()))
    if uneven := [name for name, values in by_column.items() if len(values) not in {1, number}]:
        raise WestphaliaError(f"The table has {number} columns. Give the {uneven[0]} once for all, or once for each.")
    columns, given = [], {name: value for name, value in shared.items() if value is not None}
    for place in range(number):
        options = {name: values[place % len(values)] for name, values in by_column.items()} | given
        formula, model = options.pop("formula"), options.pop("model", MODELS[0])
        if model not in MODELS:
            raise unknown("model", model, MODELS)
        taken = _parameters(model)
        if model == "tergm" and options.get("family", "binomial") != "binomial":
            raise WestphaliaError(f"The family of tergm is binomial, not {options['family']}.")
        columns.append(Column(formula, model, {name: value for name, value in options.items() if name in taken}))
    used = {"formula", "model", "family"}.union(*(column.options for column in columns))
    if idle := [name for name in [*by_column, *given] if name not in used]:
        models = " or ".join(dict.fromkeys(column.model for column in columns))
        raise WestphaliaError(f"--{idle[0].replace('_', '-')} is no option of {models}.")
    return columns


def fit_formulas(
    graph: Graph,
    columns: Sequence[Column],
    chosen: PanelOptions,
    *,
    on: str | None,
    labels: Mapping[str, str],
    out: Path | None,
    write: str | None,
) -> Table:
    """Only the formulas' variables are read. `labels` are by variable or by term."""
    names = list(dict.fromkeys(name for column in columns for name in column.variables))
    if write is not None and (on is not None or [column.model for column in columns].count("ame") != 1):
        raise WestphaliaError("--write stores the states' effects and positions from one fit with --model ame.")
    if out:
        check_out(graph.settings, out, COMMAND)
    rows = _rows_of_states(graph, chosen, names) if on is None else _rows_of_network(graph, on, chosen, names)
    if write is not None:
        from westphalia.pipeline import unit_effects

        unit_effects.check_name(graph, write, rows.network)
    network, of_variables = rows.network, [name for name in labels if name in names and name in rows.network.variables]
    network = network.with_variables(*(replace(network.variables[name], meaning=labels[name]) for name in of_variables))
    fits = [_fit(replace(rows, network=network), column, chosen.lag, graph.settings.seed) for column in columns]
    of_terms = {term: label for term, label in labels.items() if term not in of_variables}
    table = side_by_side(*(replace(fit, labels={**fit.labels, **of_terms}) for fit in fits), labels=of_terms)
    if out:
        files = table.all_files()
        files["references.bib"] += rows.bibtex.encode()
        choices = {name: value for name, value in asdict(chosen).items() if name not in {"unit", "columns", "reduced"}}
        choices |= {"on": on, "years": f"{network.periods[0]}:{network.periods[-1]}", "labels": dict(labels)}
        run = {"parameters": {"fits": list(map(asdict, columns)), **choices}, "seed": graph.settings.seed}
        write_to_users_folder(out, COMMAND, run | table.record, with_manifest(files, COMMAND, run, rows.provenance))
    if write is not None:
        (units,) = (fit.tables["units"] for fit in fits if fit.method == "ame")
        log.info("The state-years now have %s.", some(unit_effects.write_units(graph, write, network, units)))
    return table


def _parameters(model: str) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(getattr(methods, model)).parameters


def _fit(rows: Rows, column: Column, lag: bool, seed: int) -> FitResult:
    seeded = {"seed": seed} if "seed" in _parameters(column.model) else {}
    fit: FitResult = getattr(methods, column.model)(rows.network, column.formula, lag=lag, **column.options, **seeded)
    cautions = _cautions(rows.network, column, lag=lag)
    left_out = [f"The choice of rows left out {sum(rows.dropped.values()):,} beforehand."] if rows.dropped else []
    return replace(
        fit,
        summary=" ".join([fit.summary, *left_out, *cautions]),
        dropped={**rows.dropped, **fit.dropped},
        notes=[rows.description, *fit.notes, *cautions],
        timing="",  # The description of the rows has it.
    )


def _cautions(network: TemporalNetwork, column: Column, *, lag: bool) -> list[str]:
    """Of the predictors that may already hold the outcome."""
    sides = parse(as_plain_formula(column.formula)[0] if column.model == "tergm" else column.formula)
    noun = network.keys.period_noun
    predictors = [network.variables[name] for name in columns_in(sides.predictors) if name in network.variables]
    cautions = []
    if lag and (current := [variable.name for variable in predictors if variable.role == "outcome"]):
        cautions.append(f"Outcomes are not lagged, so these are from the row's own {noun}: {some(current)}.")
    if fitted := [variable.name for variable in predictors if variable.descriptive]:
        cautions.append(f"These come from a fit to the same data, which the errors do not allow for: {some(fitted)}.")
    return cautions


def _rows_of_states(graph: Graph, chosen: PanelOptions, names: Sequence[str]) -> Rows:
    """The rows in dispute are left out one cause at a time, so that each can be counted."""
    causes = [option for option in ROW_CAUSES if getattr(chosen, option)]
    wanted = [*names, "mid_onset"] if causes else names
    network, provenance, sources = read_rows(
        graph, replace(chosen, columns=wanted, drop_joiners=False, drop_ongoing=False)
    )
    dropped = {}
    for option in causes:
        before = _size(network)
        network = Design(drop_joiners=option == "drop_joiners", drop_ongoing=option == "drop_ongoing").applied(network)
        dropped[ROW_CAUSES[option]] = before - _size(network)
    kind = f"{'politically relevant ' if chosen.relevant else ''}{'' if chosen.directed else 'un'}directed dyad-years"
    with_states = f" with {' or '.join(chosen.countries)}" if chosen.countries else ""
    if provenance.edits:
        log.warning("The manifest lists %s of yours in the data read.", count(len(provenance.edits), "edit"))
    return Rows(
        network=network,
        provenance=provenance,
        description=_description(kind + with_states, network, lag=chosen.lag),
        dropped={cause: number for cause, number in dropped.items() if number},
        bibtex=bibliography(sources.values()),
    )


def _rows_of_network(graph: Graph, name: str, chosen: PanelOptions, names: Sequence[str]) -> Rows:
    if chosen != PanelOptions("dyads", chosen.years, lag=chosen.lag, directed=chosen.directed):
        raise WestphaliaError("--relevant, --drop-joiners, --drop-ongoing and --country are for the states, not --on.")
    opened = open_network(graph, name)
    network = opened.with_results(names).between(chosen.years)
    network = network.as_directed() if chosen.directed else network
    kind = f"{'' if network.directed else 'un'}directed pairs of {opened.name}"
    return Rows(network=network, provenance=opened.provenance, description=_description(kind, network, lag=chosen.lag))


def _description(kind: str, network: TemporalNetwork, *, lag: bool) -> str:
    lagged = f", with covariates from the {network.keys.period_noun} before" if lag else ""
    return f"Rows: {kind}, {network.span()}{lagged}."


def _size(network: TemporalNetwork) -> int:
    return sum(int(snapshot.rows.sum()) for snapshot in network)
