"""The analyses of a user's network: which method each runs, with which options, and what of its result is stored.

Declaring them imports no method. Options come from the choices of `network add`, and then from the settings.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_type_hints

import pandas as pd
from pydantic import ConfigDict, TypeAdapter, ValidationError

from westphalia import methods
from westphalia.errors import WestphaliaError, unknown
from westphalia.network.temporal import TemporalNetwork
from westphalia.schema.networks import PERIOD, PREDICTED_TIE, UNIT_PERIOD, NetworkChoices
from westphalia.settings import Settings, invalid_settings

STORED_PREDICTIONS = 1000
"""The likeliest pairs. The export has them all."""
Options = dict[str, Any]
MEASURES, SIGNS = ("similarity", "distance", "attributes"), ("sign", "positive", "negative")
"""Options of which one is enough."""


@dataclass(frozen=True, kw_only=True)
class Chosen:
    """The variables that `network add` was given. If the pairs have only one, that is the tie."""

    network: TemporalNetwork
    tie: str | None
    outcome: str | None
    label: str | None


@dataclass(frozen=True, kw_only=True)
class NetworkAnalysis:
    name: str
    """Also that of its method."""
    title: str
    question: str
    defaults: Callable[[Chosen, Options], Options]
    """Takes the options that the settings give, too."""
    needs: Mapping[tuple[str, ...], str]
    """Options without any of which it is skipped, with what would have given one."""
    fewest_periods: int = 1
    uses_topology: bool = False
    ignores_direction: bool = False
    """What it predicts of a pair holds for both directions."""
    stored: Callable[[Any], Mapping[str, pd.DataFrame]] = lambda _: {}
    """Of its result: the tables for nodes or for predicted ties, with the network's own keys."""

    def options(self, network: TemporalNetwork, choices: NetworkChoices, given: Options) -> Options:
        """`given` is from the settings, where "" takes a choice back."""
        amounts = [variable.name for variable in network.variables.declared("pair") if variable.kind != "category"]
        tie = choices.tie or (amounts[0] if len(amounts) == 1 else None)
        chosen = Chosen(network=network, tie=tie, outcome=choices.outcome, label=choices.label)
        return {
            name: value for name, value in (self.defaults(chosen, given) | given).items() if value not in (None, "")
        }

    def why_skipped(self, name: str, network: TemporalNetwork, options: Options) -> str | None:
        for alternatives, choice in self.needs.items():
            if options.keys().isdisjoint(alternatives):
                return f"needs {choice}, or `{alternatives[0]}` under [networks.{name}.{self.name}] in the settings"
        return f"needs {self.fewest_periods} periods" if len(network.timeline) < self.fewest_periods else None


def _measure(chosen: Chosen, given: Options) -> Options:
    if chosen.tie is None or given.keys() & MEASURES:
        return {}
    return {"distance" if chosen.network.variables[chosen.tie].is_distance else "similarity": chosen.tie}


def _sign(chosen: Chosen, given: Options) -> Options:
    """The tie is a sign if it is ever negative, or if the settings say which of its values are neutral."""
    if chosen.tie is None or given.keys() & SIGNS:
        return {}
    is_signed = "neutral" in given or any((snapshot[chosen.tie] < 0).any() for snapshot in chosen.network)
    return {"sign": chosen.tie} if is_signed else {}


def _ties_and_label(chosen: Chosen, _: Options) -> Options:
    return {"ties": chosen.tie, "label": chosen.label}


def _key_units(result: Any) -> pd.DataFrame:
    keys = result.keys
    ends = (result.ties[[end, keys.time]].rename(columns={end: keys.unit}) for end in keys.pair)
    return pd.concat(ends).drop_duplicates().assign(key=1)


A_TIE, AN_OUTCOME, A_LABEL = (f"`network add --{choice}`" for choice in ("tie", "outcome", "label"))
_IN_ORDER = (
    NetworkAnalysis(
        name="topology",
        title="The shape of the network",
        question="Do the units form one mass or fall into groups, and when did that change?",
        defaults=_measure,
        needs={MEASURES: A_TIE},
        stored=lambda result: {PERIOD: result.periods.reset_index()},
    ),
    NetworkAnalysis(
        name="classes",
        title="Kinds of period",
        question="Can the kind of a period be told from its ties alone?",
        defaults=_ties_and_label,
        needs={("ties",): A_TIE},
        fewest_periods=4,
        uses_topology=True,
        stored=lambda result: {
            PERIOD: result.periods.drop(columns=["topology_class", "persistence_entropy"]).reset_index()
        },
    ),
    NetworkAnalysis(
        name="latent",
        title="Blocs",
        question="Which blocs do the units form, and who changes sides?",
        defaults=_ties_and_label,
        needs={("ties",): A_TIE},
        uses_topology=True,
        stored=lambda result: {UNIT_PERIOD: result.units.drop(columns=result.label.column if result.label else [])},
    ),
    NetworkAnalysis(
        name="subgraphs",
        title="Key units",
        question="Which few connected units matter most to predicting the label?",
        defaults=_ties_and_label,
        needs={("ties",): A_TIE, ("label",): A_LABEL},
        uses_topology=True,
        stored=lambda result: {PERIOD: result.periods.reset_index(), UNIT_PERIOD: _key_units(result)},
    ),
    NetworkAnalysis(
        name="sar",
        title="Spillover between pairs",
        question="Does a pair's outcome depend on the circumstances of the pairs around it?",
        defaults=lambda chosen, _: {"outcome": chosen.outcome, "ties": chosen.tie},
        needs={("outcome",): AN_OUTCOME},
        fewest_periods=2,
        uses_topology=True,
    ),
    NetworkAnalysis(
        name="signed",
        title="Friends and enemies",
        question="Is a friend's enemy an enemy, and does that tell whose tie will change next?",
        defaults=_sign,
        needs={SIGNS: "a tie with negative values"},
        ignores_direction=True,
        stored=lambda result: {
            PERIOD: result.periods.reset_index(),
            UNIT_PERIOD: result.units,
            PREDICTED_TIE: result.new_ties,
        },
    ),
    NetworkAnalysis(
        name="embeddings",
        title="Similar units",
        question="Which units are alike, and does that tell who is tied to whom?",
        defaults=lambda chosen, _: {"ties": chosen.tie},
        needs={("ties",): A_TIE},
        ignores_direction=True,
        stored=lambda result: {UNIT_PERIOD: result.units, PREDICTED_TIE: result.predicted_links},
    ),
    NetworkAnalysis(
        name="forecast",
        title="The forecast",
        question="What will happen to each pair in the next period?",
        defaults=lambda chosen, _: {"outcome": chosen.outcome or chosen.tie},
        needs={("outcome",): AN_OUTCOME},
        fewest_periods=3,
        stored=lambda result: {PREDICTED_TIE: result.pairs},
    ),
)
ANALYSES = {analysis.name: analysis for analysis in _IN_ORDER}


def check_settings(settings: Settings) -> None:
    """A method is imported only if it has options."""
    for network, analyses in settings.networks.items():
        for analysis, options in analyses.items():
            if analysis not in ANALYSES:
                raise unknown(f"analysis under [networks.{network}]", analysis, ANALYSES)
            checked_options(network, analysis, options)


def checked_options(network: str, analysis: str, options: Options) -> Options:
    """As the method's signature types them."""
    method = getattr(methods, analysis)
    allowed, hints, checked = list(inspect.signature(method).parameters)[1:], get_type_hints(method), {}
    for option, value in options.items():
        if option not in allowed:
            raise WestphaliaError(
                f"Bad settings. {unknown(f'option of networks.{network}.{analysis}', option, allowed)}"
            )
        hint = hints[option]
        if "Variable" in str(hint):  # A settings file can only name variables.
            hint = str | list[str] if "Iterable" in str(hint) else str
        try:
            checked[option] = TypeAdapter(hint, config=ConfigDict(arbitrary_types_allowed=True)).validate_python(value)
        except ValidationError as error:
            raise invalid_settings(error, "networks", network, analysis, option) from None
    return checked
