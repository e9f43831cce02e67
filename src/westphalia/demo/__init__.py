"""A simulated world in the publishers' file formats: real country codes, invented names and events."""

from pathlib import Path
from typing import Any

from westphalia.demo import covariates, events, politics, present, records
from westphalia.demo.world import simulate
from westphalia.files import write_if_changed
from westphalia.settings import Settings

SMALL_MODELS = {
    "classes": {"steps": 80, "folds": 2},
    "latent": {"steps": 120},
    "subgraphs": {"steps": 120, "rollouts": 2, "coalitions": 12},
    "forecast": {"trees": 60, "steps": 40},
    "sar": {"reduced": False},
}


def write_world(folder: Path) -> None:
    """Every source's download, under the name that its publisher gives it. The bytes are always the same."""
    world = simulate(0)
    for publishers in (records, covariates, politics, present, events):
        for name, content in publishers.downloads(world).items():
            write_if_changed(folder / name, content)


def prepare_demo(real: Settings) -> tuple[Settings, dict[str, Any]]:
    """Settings that share nothing with the user's but the cache, and those that the demo's home is to remember."""
    home = real.home if real.simulated else real.home / "demo"
    lasting: dict[str, Any] = {
        "folder": home / "world",
        "check_sizes": False,
        "simulated": True,
        "analyses": SMALL_MODELS,
    }
    write_world(lasting["folder"])
    return Settings.model_construct(home=home, cache=real.cache, **lasting), lasting
