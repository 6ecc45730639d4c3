from pathlib import Path

import pytest

from benchmarks.experiments import SCORES, load_plan
from benchmarks.results_page import PAGES, change, mean_and_spread, render


@pytest.fixture(autouse=True)
def at_the_root(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_a_page_is_what_the_records_give(page):
    assert page.read_text(encoding="utf-8") == render(page.name, load_plan()), "run scripts/results.py"


def test_every_record_has_the_settings_of_a_planned_run():
    current = {experiment.name for experiment in load_plan() if experiment.finished_runs()}
    assert {path.stem for path in SCORES.iterdir()} == current


def test_the_readme_s_tables_are_what_the_records_give():
    assert render("headline.md", load_plan()) in Path("README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("values", "text"), [([], "not run"), ([50.04], "50.0"), ([1, 2, 6], "3.0 ± 2.6")])
def test_the_spread_is_the_sample_standard_deviation(values, text):
    assert mean_and_spread(values) == text


@pytest.mark.parametrize(
    ("values", "text"),
    # Against 1, 2, 3 these have t = 2.45 and 3.67, either side of the 2.78 that four degrees of freedom need.
    [([3, 4, 5], "+2.0"), ([4, 5, 6], "**+3.0**"), ([-40], "-42.0"), ([], "not run")],
)
def test_only_a_change_beyond_seed_noise_is_bold(values, text):
    assert change(values, [1, 2, 3]) == text
