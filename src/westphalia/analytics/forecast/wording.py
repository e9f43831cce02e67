"""What a list says of itself: what it predicts, from which data, and how well that has gone."""

from collections.abc import Sequence

from westphalia.analytics.forecast import CONFLICT, ONSET, ForecastOptions
from westphalia.analytics.forecast.design import HINDSIGHT_NOTE, WITH_HINDSIGHT, last_years
from westphalia.analytics.forecast.dispute_history import DISPUTES
from westphalia.analytics.forecast.watchlists import YearForecast
from westphalia.methods.forecasting.wording import top_pair
from westphalia.output.findings import Verdict
from westphalia.schema.elements import Row
from westphalia.states.history import History

MEANINGS = {
    ONSET: "A dispute onset is a new threat, display or use of force between two states, most often without deaths",
    CONFLICT: "An armed conflict is fighting between two governments with at least 25 battle deaths in the year",
}
EVENTS = {ONSET: "dispute", CONFLICT: "armed conflict"}
WORST_FIRST: tuple[Verdict, ...] = ("baseline wins", "tie", "model wins")


def meaning(made: YearForecast) -> str:
    outcome = made.design.target.outcome
    explained = MEANINGS.get(outcome.name, f"{outcome.name}: {outcome.meaning.rstrip('.')}")
    return f"{explained}. It was last observed in {made.observed_through}."


def finding(latest: Sequence[YearForecast]) -> str:
    """As in "Likeliest in 2027: dispute India–Pakistan (45%), armed conflict Russia–Ukraine (60%)."."""
    first, parts = latest[0], []
    for made in latest:
        year = "" if made.year == first.year else f" in {made.year}"
        top = top_pair(made.design.target, made.forecast.pairs)
        parts.append(f"{EVENTS.get(made.outcome, made.outcome)} {top}{year}")
    return f"{'Likeliest' if first.design.target.is_binary else 'Highest'} in {first.year}: {', '.join(parts)}."


def verdict(latest: Sequence[YearForecast]) -> Verdict | None:
    """The worst of the lists'."""
    verdicts = {made.forecast.verdict for made in latest}
    return next((verdict for verdict in WORST_FIRST if verdict in verdicts), None)


def about(history: History, options: ForecastOptions, made: YearForecast, more_notes: Sequence[str]) -> Row:
    forecast = made.forecast
    return {
        "year": made.year,
        "outcome": made.outcome,
        "inputs": list(options.inputs),
        "title": forecast.title,
        "meaning": meaning(made),
        "directed": made.design.target.network.directed,
        **made.stamp,
        "observed_through": made.observed_through,
        "horizon": made.design.horizon,
        "skill": forecast.skill,
        "record": forecast.record,
        "bands": forecast.bands,
        "state_bands": forecast.unit_bands,
        "notes": [*more_notes, *_notes(history, options, made)],
    }


def _notes(history: History, options: ForecastOptions, made: YearForecast) -> list[str]:
    lags, ends = made.design.lags, last_years(history, made.design.target, options.inputs)
    used = {part.source for variable in made.design.inputs for part in variable.ingredients}
    ends = {
        source: min(made.year - lag, ends[source]) for source, lag in lags.by_source.items() if source in used & {*ends}
    }
    older = [
        f"{'disputes' if source == DISPUTES else source} {end}"
        for source, end in sorted(ends.items(), key=lambda item: (item[1], item[0]))
        if end < made.stamp["data_through"]
    ]
    notes = [f"Some inputs end earlier: {', '.join(older)}."] if older else []
    if made.year > history.years.last:
        notes.append(f"The states are those of {history.years.last}.")
    notes += made.forecast.input_notes
    has_hindsight = any(history.covers(source, ends.get(source, 0)) for source in ("democracy", "ideal_points"))
    if has_hindsight and made.design.uses_defaults and made.forecast.model_name in WITH_HINDSIGHT:
        notes.append(HINDSIGHT_NOTE)
    return notes
