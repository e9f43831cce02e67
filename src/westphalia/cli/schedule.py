"""`schedule`."""

import os
from typing import Annotated

import typer

from westphalia.cli.options import AsFormat, Download, Format, From, Home
from westphalia.cli.output import print_json, say
from westphalia.errors import WestphaliaError


def schedule(
    cron: Annotated[str, typer.Option(metavar="TEXT", help="Minute, hour, day, month and weekday.")],
    timezone: Annotated[str, typer.Option(metavar="NAME", help="Such as Europe/Oslo.")] = "UTC",
    now: Annotated[bool, typer.Option("--now", help="Also refresh at once.")] = False,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="Of Prefect's UI; 0 takes any.")] = 4200,
    folder: From = None,
    download: Download = False,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Refresh on a schedule until you press Ctrl-C. Runs never overlap, and Prefect's UI shows each one.

    Example: westphalia schedule --cron "0 3 * * 1" --now
    """
    from westphalia.cli.jobs import job_settings
    from westphalia.flows.server import password_file, prefect_server
    from westphalia.pipeline.job import REFRESH, exclusively
    from westphalia.pipeline.plan import check
    from westphalia.settings import load_settings, remember

    settings, lasting = job_settings(home, folder, download)
    is_private = not os.environ.get("PREFECT_API_URL")
    with exclusively(settings, "schedule"):
        check(REFRESH, settings)
        with prefect_server(settings.home, port) as until_ready:
            from westphalia.flows.schedule import cron_schedule, serve

            times, first = cron_schedule(cron, timezone)
            remember(settings.home, **lasting)
            for name in lasting:
                if (value := getattr(load_settings(settings.home), name)) != getattr(settings, name):
                    raise WestphaliaError(
                        f"The setting `{name}` says {value}, and every run would obey it. Change that."
                    )
            os.environ["WESTPHALIA_HOME"] = str(settings.home)
            page = os.environ["PREFECT_API_URL"].removesuffix("/api") if is_private else None
            facts = {
                "next_run": first,
                "ui": page,
                "password_file": password_file(settings.home) if is_private else None,
            }

            def ready() -> None:
                if output is Format.JSON:
                    print_json(facts)
                    return
                say(f"The schedule is next due at {first:%Y-%m-%d %H:%M %Z}. Ctrl-C stops it.")
                say(f"Files come from {settings.files_come_from}.")
                if is_private:
                    say(f"Prefect's UI is at {page}, and its password in {facts['password_file']}")

            until_ready()
            serve(settings, times, at_once=now, ready=ready)
