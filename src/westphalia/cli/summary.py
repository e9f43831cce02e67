"""A job's progress, line by line, and the summary at its end. What an idle refresh does not need is imported late."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import typer
from rich.text import Text

from westphalia.cli.options import Format
from westphalia.cli.output import complain, plain, print_frames, print_json, say
from westphalia.cli.status_details import tell_answer
from westphalia.edits.merge import Changes
from westphalia.pipeline.steps import Outcome
from westphalia.settings import Settings, load_settings
from westphalia.words import count

if TYPE_CHECKING:
    from westphalia.ingest.download import Undelivered

STYLES = {"done": "green", "failed": "bold red", "blocked": "red", "missing": "yellow", "skipped": "yellow"}

ON_THE_STATES = ("panel dyads --relevant --out dyads.csv", 'query "MATCH (s:State) RETURN s.name LIMIT 5"')
ON_A_NETWORK = (
    "panel units --on {} --out units.csv",
    """query "MATCH (u:NetworkUnitPeriod {{network: '{}'}}) RETURN u LIMIT 5\"""",
)
"""What to try next."""


class Summary:
    def __init__(self, settings: Settings, *, with_tables: bool, network: str | None = None) -> None:
        self._settings = settings
        self._with_tables = with_tables
        self._network = network and _slug(network)
        self._outcomes: list[Outcome] = []

    @property
    def stopped(self) -> list[str]:
        return [outcome.name for outcome in self._outcomes if outcome.stopped]

    @property
    def _idle(self) -> bool:
        return all(outcome.state == "skipped" for outcome in self._outcomes)

    @property
    def _program(self) -> str:
        """How to begin a command for this home."""
        home = self._settings.home
        usual = "WESTPHALIA_HOME" not in os.environ and home == load_settings().home
        quoted = subprocess.list2cmdline([home]) if os.name == "nt" else shlex.quote(str(home))
        return "westphalia" if usual else f"westphalia --home {quoted}"

    def add(self, outcome: Outcome) -> None:
        self._outcomes.append(outcome)
        detail = (
            "" if outcome.state == "failed" or (outcome.kind, outcome.state) == ("analysis", "done") else outcome.detail
        )
        if outcome.changes and outcome.state == "done":
            detail += f"; {outcome.changes}"
        state = f"  {outcome.state:<10}", STYLES.get(outcome.state, "yellow" if outcome.error else "dim")
        say(Text.assemble(state, plain(f"{outcome.name:<31} {detail}".rstrip())), progress=True)
        for note in outcome.notes:
            say(f"{'':<14}{note}", "dim", progress=True)

    def tell_panels_work(self) -> None:
        """When the loads have ended, if they changed anything."""
        states = {outcome.name: outcome.state for outcome in self._outcomes}
        if "done" in states.values() and states.get("states") in {"done", "unchanged", "kept"}:
            say("The data are loaded. Panels and queries work from now on, while the analyses run:", progress=True)
            say(f"  {self._program} panel dyads --relevant --out dyads.csv", progress=True)

    def put_in_order(self, names: Sequence[str]) -> None:
        """That of the plan, as analyses that run side by side end in any."""
        self._outcomes.sort(key=lambda outcome: names.index(outcome.name))

    def show(self, output: Format) -> None:
        """Exits with 1 if a step failed or was blocked, or if all were skipped."""
        if output is Format.JSON:
            steps = [_as_json(outcome) for outcome in self._outcomes]
            print_json(
                {
                    "ok": not (self.stopped or self._idle),
                    "failed": self.stopped,
                    "home": str(self._settings.home),
                    "steps": steps,
                }
            )
        else:
            self._tell()
        if self.stopped:
            self._complain()
        elif advice := self._advice():
            say(f"\nEarlier copies were used. {advice}", "yellow", progress=True)
        if self.stopped or self._idle:
            raise typer.Exit(1)

    def _tell(self) -> None:
        done = [outcome for outcome in self._outcomes if outcome.state == "done"]
        say(progress=True)
        if loaded := [outcome.changes for outcome in done if outcome.changes]:
            say(f"Loaded {count(len(loaded), 'source')}: {sum(loaded, Changes())}.")
        self._tell_answers(done)
        if any(outcome.kind != "source" for outcome in done):
            folder = self._settings.network_exports(self._network) if self._network else self._settings.exports
            say(f"Tables and figures are in {folder}")
        if self.stopped:
            return
        if self._idle:
            advice = "" if self._network else " If data are lacking, run `westphalia refresh` first."
            say(f"Nothing was done.{advice}")
            return
        if not done:
            say("Nothing changed.")
            return
        say("\nThis world is simulated. To look around:" if self._settings.simulated else "\nNext:", "bold")
        for command in self._next_commands(done):
            say(f"  {self._program} {command}")

    def _next_commands(self, done: list[Outcome]) -> list[str]:
        if self._network:
            return ["publish", *(command.format(self._network) for command in ON_A_NETWORK)]
        if any(outcome.kind == "publish" for outcome in done):
            from westphalia.publish.publication import networks_without_states

            if networks := networks_without_states(self._settings.exports):
                return ["report", "status", *(command.format(networks[0]) for command in ON_A_NETWORK)]
        return ["report", "status", *ON_THE_STATES]

    def _tell_answers(self, done: list[Outcome]) -> None:
        """A line for each analysis. One that was asked for alone has its tables and its detail too."""
        answered = [(outcome, outcome.answer) for outcome in done if outcome.answer]
        width = max((len(outcome.name) for outcome, _ in answered), default=0)
        for outcome, answer in answered:
            print_frames(outcome.shown if self._with_tables else ())
            if self._with_tables and len(answered) == 1:
                tell_answer(answer)
                say()
                return
            say(Text.assemble(plain(f"{outcome.name:<{width}}  ", "bold"), plain(answer.line)))
        if answered:
            say(f"\nFor the detail of one: {self._program} status {answered[0][0].name}")

    def _advice(self) -> str:
        """What to do about the downloads that failed, if any did."""
        by_address: dict[str, list[str]] = {}
        for outcome in self._outcomes:
            for file in _undelivered(outcome):
                by_address.setdefault(file.url, []).append(str(file))
        if not by_address:
            return ""
        listed = "".join(f"\n  {', '.join(names)}\n    {url}" for url, names in by_address.items())
        folder = f"the folder {self._settings.folder}" if self._settings.folder else "one folder"
        return (
            f"These files could not be downloaded:{listed}\nSave them from a browser into {folder}, zipped or not, "
            f"and run `{self._program} refresh --from FOLDER --download`."
        )

    def _complain(self) -> None:
        for outcome in self._outcomes:
            if outcome.state == "failed" and not _undelivered(outcome):
                complain(f"{outcome.name}: {outcome.detail}")
        if advice := self._advice():
            complain(f"{advice}\nTo try Westphalia without any publisher, run `westphalia demo`.")
        failed = [outcome.name for outcome in self._outcomes if outcome.state == "failed"]
        blocked = [f"{outcome.name} ({outcome.detail})" for outcome in self._outcomes if outcome.state == "blocked"]
        lists = "".join(
            f"{label}: {', '.join(names)}. " for label, names in (("Failed", failed), ("Not run", blocked)) if names
        )
        say(f"{lists}Their earlier data is untouched.", progress=True)


def _slug(network: str) -> str:
    from westphalia.ingest.spelling import slug

    return slug(network)


def _undelivered(outcome: Outcome) -> Sequence["Undelivered"]:
    if not outcome.error:
        return ()
    from westphalia.ingest.download import DownloadError

    return outcome.error.missing if isinstance(outcome.error, DownloadError) else ()


def _as_json(outcome: Outcome) -> dict[str, Any]:
    named = {name: getattr(outcome, name) for name in ("name", "kind", "state", "detail", "notes", "seconds")}
    if outcome.answer:
        named |= {"finding": outcome.answer.finding, "verdict": outcome.answer.verdict}
    return named | (asdict(outcome.changes) if outcome.changes else {})
