"""Which folders a command's `--out` may name."""

from pathlib import Path

from westphalia.errors import WestphaliaError
from westphalia.output.result_folders import check_folder
from westphalia.pipeline import registry
from westphalia.provenance.manifest import OF_A_FIT
from westphalia.settings import Settings

EXPECTED_FILES = {
    "link": "spells.csv information.csv errors.csv timeline.png information.png",
    "sar": "coefficients.csv coefficients.tex comparison.csv diagnostics.csv dropped.csv scales.csv clustering.csv "
    "predictive_years.csv predictive_statistics.csv year_effects.csv reduced_coefficients.csv reduced_scales.csv "
    "reduced_scores.csv reduced_roc.csv forest.png predictive_check.png comparison.png roc.png posterior_*.nc",
    "backtest": "metrics.csv years.csv ablation.csv precision_recall.png calibration.png predictions.parquet",
}
"""What each command may write, so that a clash is refused before the computation. The writer checks again."""
PUBLISHED_FOLDERS = ("tables", "graph", "csv")


def check_out(settings: Settings, out: Path, command: str) -> None:
    """Refuse a folder that a refresh writes to, even while it is empty, or one in which something would be lost."""
    names = [*(analysis.name for analysis in registry.ANALYSES), *PUBLISHED_FOLDERS]
    reserved = [settings.exports, *(settings.exports / name for name in names)]
    if out.resolve() in {folder.resolve() for folder in reserved}:
        raise WestphaliaError(f"{out} is where `westphalia refresh` writes. Name a new or empty folder.")
    check_folder(out, command, [*EXPECTED_FILES[command].split(), OF_A_FIT])
