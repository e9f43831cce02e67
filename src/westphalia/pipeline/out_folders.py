"""Which folders a command's `--out` may name."""

from pathlib import Path

from westphalia.errors import WestphaliaError
from westphalia.output.result_folders import check_folder
from westphalia.pipeline import registry
from westphalia.provenance.manifest import OF_A_FIT
from westphalia.settings import Settings

EXPECTED_FILES = {
    "fit": "table.* coefficients.* references.bib model*-* covariance.csv marginal_effects.csv effects.* predictions.* "
    "resamples.csv units.csv variances.csv dimensions.csv simulations.csv draws.csv goodness_of_fit.* positions.* "
    "unit_effects.*",
    "link": "spells.csv information.csv errors.csv timeline.png information.png",
    "sar": "coefficients.csv coefficients.tex comparison.csv diagnostics.csv dropped.csv scales.csv clustering.csv "
    "predictive_years.csv predictive_statistics.csv year_effects.csv reduced_coefficients.csv reduced_scales.csv "
    "predictive_periods.csv period_effects.csv "
    "reduced_scores.csv reduced_roc.csv forest.png predictive_check.png comparison.png roc.png posterior_*.nc",
    "backtest": "metrics.csv years.csv periods.csv ablation.csv tried.csv precision_recall.png calibration.png "
    "predictions.parquet",
    "forecast": "pairs.csv units.csv metrics.csv watchlist.png precision_recall.png calibration.png",
}
"""What each command may write, so that a clash is refused before the computation. The writer checks again."""
PUBLISHED_FOLDERS = ("tables", "graph", "csv")


def check_out(settings: Settings, out: Path, command: str) -> None:
    """Refuse a folder that a refresh writes to, even while it is empty, or one in which something would be lost."""
    check_not_reserved(settings, out)
    expected = EXPECTED_FILES.get(command, "").split()
    as_svg = [name.replace(".png", ".svg") for name in expected if name.endswith(".png")]
    check_folder(out, command, [*expected, *as_svg, OF_A_FIT])


def check_not_reserved(settings: Settings, out: Path) -> None:
    names = [*(analysis.name for analysis in registry.ANALYSES), *PUBLISHED_FOLDERS]
    reserved = [settings.exports, *(settings.exports / name for name in names)]
    is_a_networks = out.resolve().is_relative_to(settings.network_exports().resolve())
    if is_a_networks or out.resolve() in {folder.resolve() for folder in reserved}:
        raise WestphaliaError(f"{out} is where `westphalia refresh` writes. Name a new or empty folder.")
