"""The table and the plots for a paper."""

from dataclasses import replace

import pandas as pd
import pytest

from westphalia.errors import WestphaliaError
from westphalia.methods import regress, side_by_side, tergm
from westphalia.network.examples import legislature

NETWORK = legislature(seats=16, terms=4)
LOGIT = regress(NETWORK, "tie ~ committee + min_age", lag=True)
TERGM = tergm(NETWORK, "tie ~ edges + committee + triangle", resamples=100)
HOSTILE = r"[50%] <b>R&D</b> \input{x} a.b_c"


def line_of(text, label):
    lines = text.splitlines()
    place = next(place for place, line in enumerate(lines) if line.startswith(label))
    return lines[place].removeprefix(label).split(), lines[place + 1].strip()


def test_a_regression_shows_its_error_and_a_bootstrap_its_interval():
    estimates, under = line_of(side_by_side(LOGIT, TERGM).text.replace("−", "-"), "committee")
    logit, bootstrap = LOGIT.coefficients.loc["committee"], TERGM.coefficients.loc["committee"]
    assert [cell.rstrip("*") for cell in estimates] == [f"{logit['estimate']:.3f}", f"{bootstrap['estimate']:.3f}"]
    assert under.split(maxsplit=1) == [f"({logit['se']:.3f})", f"[{bootstrap['low']:.3f}, {bootstrap['high']:.3f}]"]


@pytest.mark.parametrize(("low", "high", "starred"), [(0.1, 2, True), (-2, -0.1, True), (-0.1, 2, False)])
def test_a_star_says_that_the_interval_excludes_0(low, high, starred):
    fit = replace(LOGIT, coefficients=LOGIT.coefficients.assign(low=low, high=high))
    assert line_of(fit.table.text, "committee")[0][0].endswith("*") == starred


def test_a_small_coefficient_keeps_its_digits():
    fit = regress(NETWORK, "tie ~ I(1000 * min_age)")
    shown = line_of(fit.table.text.replace("−", "-"), "age")[0][-1].rstrip("*")
    assert float(shown) == pytest.approx(fit.coefficients["estimate"].iloc[1], abs=0.1 * fit.coefficients["se"].iloc[1])


def test_n_and_the_dropped_rows_add_up_in_each_column():
    text = side_by_side(LOGIT, TERGM).text
    kept, dropped = (line_of(text, label)[0] for label in ("N ", "Rows dropped: Not a pair in the period before"))
    assert [int(rows) + int(lost) for rows, lost in zip(kept, dropped, strict=True)] == [480, 480]


def test_a_note_of_one_fit_names_its_column():
    assert "(2) A bootstrap over only 4 periods" in side_by_side(LOGIT, TERGM).note


def test_a_label_stays_text_in_latex_html_and_a_plot():
    table = side_by_side(LOGIT, TERGM, labels={"committee": HOSTILE})
    assert r"{[}50\%{]} $<$b$>$R\&D$<$/b$>$ \textbackslash{}input\{x\} a.b\_c &" in table.latex
    assert "&lt;b&gt;R&amp;D&lt;/b&gt;" in table.html
    assert HOSTILE in set(table.figures["coefficients"].layer[1].data["label"])


def test_the_saved_folder_has_every_form_and_no_title_in_a_plot(tmp_path):
    side_by_side(LOGIT, TERGM).save(tmp_path)
    plots = ["coefficients", "model1-effects", "model1-predictions"]
    for plot in plots:
        assert (tmp_path / f"{plot}.pdf").read_bytes().startswith(b"%PDF")
        assert (tmp_path / f"{plot}.png").read_bytes().startswith(b"\x89PNG")
        assert "role-title" not in (tmp_path / f"{plot}.svg").read_text(encoding="utf-8")
    assert {path.suffix for path in tmp_path.glob("table.*")} == {".tex", ".html", ".txt"}
    assert (tmp_path / "references.bib").read_text(encoding="utf-8").count("@article") == 2
    assert pd.read_csv(tmp_path / "coefficients.csv")["model"].unique().tolist() == ["(1) Logit", "(2) TERGM"]


def test_a_fit_of_the_intercept_alone_saves(tmp_path):
    regress(NETWORK, "agreement ~ 1").save(tmp_path)
    assert pd.read_csv(tmp_path / "coefficients.csv")["estimate"].item() == pytest.approx(
        NETWORK.panel()["agreement"].mean()
    )


@pytest.mark.parametrize(
    ("fits", "options", "message"),
    [
        ([], {}, "one or more results"),
        ([[LOGIT, TERGM]], {}, "each as an argument"),
        ([LOGIT, TERGM], {"names": ["One"]}, "one name for each"),
        ([LOGIT], {"labels": {"comittee": "Committee"}}, "Did you mean committee"),
    ],
)
def test_a_table_that_cannot_be_made_says_why(fits, options, message):
    with pytest.raises(WestphaliaError, match=message):
        side_by_side(*fits, **options)


def test_a_lag_is_stated_in_the_summary_and_for_its_column():
    assert replace(LOGIT).summary.count("Covariates are from the period before.") == 1
    assert "(1) Covariates are from the period before." in side_by_side(LOGIT, TERGM).note
    assert "Covariates" not in TERGM.summary


def test_greek_letters_and_signs_become_latex_commands():
    assert r"$\Delta$ trade $\geq$ $\beta$$_1$ &" in side_by_side(LOGIT, labels={"committee": "Δ trade ≥ β₁"}).latex
