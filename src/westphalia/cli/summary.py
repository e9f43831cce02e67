"""A job's progress, line by line, and the summary at its end."""

import os
import shlex
from dataclasses import asdict
from typing import Any

import typer
from rich.text import Text

from westphalia.cli.options import Format
from westphalia.cli.output import complain, plain, print_frames, print_json, say
from westphalia.core.merge import Changes
from westphalia.core.words import count
from westphalia.ingest.download import DownloadError
from westphalia.pipeline.steps import Outcome
from westphalia.settings import Settings, load_settings

STYLES = {"done": "green", "failed": "bold red", "blocked": "red", "missing": "yellow", "skipped": "yellow"}


class Summary:
    def __init__(self, settings: Settings, *, with_tables: bool) -> None:
        self._settings = settings
        self._with_tables = with_tables
        self._outcomes: list[Outcome] = []

    @property
    def stopped(self) -> list[str]:
        return [outcome.name for outcome in self._outcomes if outcome.stopped]

    @property
    def _idle(self) -> bool:
        return all(outcome.state == "skipped" for outcome in self._outcomes)

    def add(self, outcome: Outcome) -> None:
        self._outcomes.append(outcome)
        detail = (
            "" if outcome.state == "failed" or (outcome.kind, outcome.state) == ("analysis", "done") else outcome.detail
        )
        if outcome.changes and outcome.state == "done":
            detail += f"; {outcome.changes}"
        state = f"  {outcome.state:<10}", STYLES.get(outcome.state, "dim")
        say(Text.assemble(state, plain(f"{outcome.name:<31} {detail}".rstrip())), progress=True)
        for note in outcome.notes:
            say(f"{'':<14}{note}", "dim", progress=True)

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
        if self.stopped or self._idle:
            raise typer.Exit(1)

    def _tell(self) -> None:
        done = [outcome for outcome in self._outcomes if outcome.state == "done"]
        say(progress=True)
        if loaded := [outcome.changes for outcome in done if outcome.changes]:
            say(f"Loaded {count(len(loaded), 'source')}: {sum(loaded, Changes())}.")
        for outcome in (outcome for outcome in done if outcome.kind == "analysis"):
            print_frames(outcome.shown if self._with_tables else ())
            say(Text.assemble((f"{outcome.name}: ", "bold"), plain(outcome.detail)))
        if any(outcome.kind != "source" for outcome in done):
            say(f"Tables and figures are in {self._settings.exports}")
        if self.stopped:
            return
        if self._idle:
            say("Nothing was done. If data are lacking, run `westphalia refresh` first.")
            return
        if not done:
            say("Nothing changed.")
            return
        home = self._settings.home
        usual = "WESTPHALIA_HOME" not in os.environ and home == load_settings().home
        program = "westphalia" if usual else f"westphalia --home {shlex.quote(str(home))}"
        say("\nThis world is simulated. To look around:" if self._settings.simulated else "\nNext:", "bold")
        for example in (
            "report",
            "status",
            "panel dyads --relevant --out dyads.csv",
            'query "MATCH (s:State) RETURN s.name LIMIT 5"',
        ):
            say(f"  {program} {example}")

    def _complain(self) -> None:
        undelivered: dict[str | None, list[str]] = {}
        for outcome in self._outcomes:
            if isinstance(outcome.error, DownloadError):
                for file, cause in outcome.error.missing:
                    undelivered.setdefault(file.url, []).append(f"{file.name} ({cause})")
            elif outcome.state == "failed":
                complain(f"{outcome.name}: {outcome.detail}")
        if undelivered:
            listed = "".join(f"\n  {', '.join(names)}\n    {url}" for url, names in undelivered.items())
            complain(
                f"These files could not be downloaded:{listed}\n"
                "Save them from a browser into one folder, zipped or not, and run `westphalia refresh --from FOLDER`.\n"
                "To try Westphalia without any publisher, run `westphalia demo`."
            )
        failed = [outcome.name for outcome in self._outcomes if outcome.state == "failed"]
        blocked = [f"{outcome.name} ({outcome.detail})" for outcome in self._outcomes if outcome.state == "blocked"]
        lists = "".join(
            f"{label}: {', '.join(names)}. " for label, names in (("Failed", failed), ("Not run", blocked)) if names
        )
        say(f"{lists}Their earlier data is untouched.", progress=True)


def _as_json(outcome: Outcome) -> dict[str, Any]:
    named = {name: getattr(outcome, name) for name in ("name", "kind", "state", "detail", "notes", "seconds")}
    return named | (asdict(outcome.changes) if outcome.changes else {})
