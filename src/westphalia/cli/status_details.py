"""`status NAME`: all that is on record of one analysis, source, network, step or setting."""

import textwrap
from datetime import UTC, datetime
from typing import Any

from westphalia.cli.output import as_cell, say
from westphalia.output.findings import Answer, sentences
from westphalia.states.years import Years
from westphalia.words import count

LINE_LENGTH = 100
Row = dict[str, Any]


def tell_answer(answer: Answer) -> None:
    """The question, the finding, and the detail with a sentence to a line."""
    if answer.question:
        say_wrapped(answer.question)
    if answer.finding != sentences(answer.detail)[0] or answer.verdict:
        say_wrapped(answer.line, "bold")
    say()
    for sentence in sentences(answer.detail):
        say_wrapped(sentence, lead="- ")


def tell_of_run(name: str, run: Row) -> None:
    answer = Answer.of(run)
    say(name if answer.title == run["analysis"] else f"{name}: {answer.title}", "bold")
    tell_answer(answer)
    say()
    options = ", ".join(
        f"{option}={as_cell(value)}" for option, value in run["parameters"].items() if value is not None
    )
    _tell_facts(
        {
            "Run": f"{run['id']}, {age(run['finished_at'])}",
            "Stale": run["stale"] and f"{run['stale']}. `westphalia refresh` computes it again.",
            "Options": options,
            "Seed": str(run["seed"]),
            "Files": run["folder"],
        }
    )


def tell_of_source(source: Row) -> None:
    say(f"{source['name']}: {source['title']}" if source.get("title") else source["name"], "bold")
    _tell_facts(
        {
            "Version": source.get("version"),
            "Years": str(years_of(source)),
            "Rows": f"{source['rows']:,}",
            "Loaded": age(source["retrieved_at"]),
            "Files": ", ".join(file["name"] for file in source["files"].values() if "name" in file),
            "From": source.get("url"),
            "Pinned": source["pinned"] and "to one release, by its address or a file in your folder",
            "Terms": source.get("licence"),
            "Cite": source.get("citation"),
        }
    )
    if notes := source.get("notes"):
        say("\nWhat the load left out or corrected:", "bold")
        for note in notes:
            say_wrapped(note, lead="- ")


def tell_of_failure(failure: Row) -> None:
    """The cause may hold a command to copy, so it is not wrapped."""
    say(f"{failure['step']} first failed {age(failure['since'])}, and its last good data stay.", "bold")
    say(failure["cause"])


def years_of(source: Row) -> Years | str:
    return Years(source["first_year"], source["last_year"]) if "first_year" in source else "present day"


def age(moment: str) -> str:
    minutes = int((datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds() // 60)
    for unit, length in (("day", 1440), ("hour", 60), ("minute", 1)):
        if minutes >= length:
            return f"{count(minutes // length, unit)} ago"
    return "just now"


def say_wrapped(text: str, style: str = "", *, lead: str = "") -> None:
    """Paths and addresses stay whole."""
    wrapper = textwrap.TextWrapper(
        LINE_LENGTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )
    say(wrapper.fill(text), style)


def _tell_facts(facts: Row) -> None:
    for label, value in facts.items():
        if value:
            say_wrapped(value, lead=f"{label:<9}")
