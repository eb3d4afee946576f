import shutil
from pathlib import Path

import pytest
import yaml

from reproduction import pins
from reproduction.__main__ import main
from reproduction.recipe import read_recipe
from sparsevision.data import NAMES

DIGITS = {"name": "digits", "experiment": None, "overrides": ["methods=[src,crc]", "splits=[0,1]"]}
FACES = {"experiment": "pca_dpl_ar"}  # given out by application, so nothing could download it
# Gives each signal the code of another.
BROKEN_SOLVER = """
from sparsevision.coding import pursuit
solve = pursuit.solve_rows
pursuit.solve_rows = lambda linear, ridges, *rest: solve(linear[::-1].copy(), ridges, *rest)
"""


def write_recipe(folder, *runs):
    (folder / "recipe.yaml").write_text(yaml.safe_dump({"page": "page.md", "runs": list(runs)}))
    return str(folder / "recipe.yaml")


def isolate(monkeypatch, folder):
    monkeypatch.setenv("SPARSEVISION_DATA", str(folder / "data"))
    monkeypatch.setenv("SPARSEVISION_CACHE", str(folder / "cache"))


@pytest.fixture(scope="module")
def pinned(tmp_path_factory):
    """A folder with a recipe, its pins, its page and its runs."""
    folder = tmp_path_factory.mktemp("pinned")
    with pytest.MonkeyPatch.context() as monkeypatch:
        isolate(monkeypatch, folder)
        assert main([write_recipe(folder, DIGITS, FACES), "--pin", "--output", str(folder / "runs")]) == 0
    return folder


@pytest.fixture
def reproduce(pinned, tmp_path, monkeypatch, capsys):
    """Runs the script in a copy of that folder, with an empty cache and no page: its status and output."""
    shutil.copytree(pinned / "runs", tmp_path / "runs")
    shutil.copy(pinned / "recipe.csv", tmp_path)
    isolate(monkeypatch, tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, runs=(DIGITS, FACES)):
        Path("recipe.yaml").write_text(yaml.safe_dump({"runs": list(runs)}))
        return main(["recipe.yaml", *arguments]), capsys.readouterr().out

    return run


def edit_pins(change):
    path = Path("recipe.csv")
    pins.write_pins(path, dict(change(key, values) for key, values in pins.read_pins(path).items()))


def test_finished_runs_pass_and_absent_data_is_listed(reproduce):
    status, output = reproduce("--from", "runs")
    assert status == 0 and "2 scores checked" in output
    assert "skipped pca_dpl_ar: the dataset ar is absent" in output


def test_a_broken_solver_fails_the_method_that_uses_it(reproduce, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(BROKEN_SOLVER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    status, output = reproduce()
    assert status == 1 and "DRIFT digits src" in output and "ok    digits crc" in output


@pytest.mark.parametrize(("shift", "status"), [(-0.2, 0), (-6, 1), (3, 1)])
def test_drift_counts_in_either_direction(reproduce, shift, status):
    edit_pins(lambda key, values: (key, {split: min(100, value + shift) for split, value in values.items()}))
    assert reproduce("--from", "runs")[0] == status


def test_only_splits_both_run_and_pinned_are_compared(reproduce):
    edit_pins(lambda key, values: (key, {1: values[1], 7: 0.0}))
    assert reproduce("--from", "runs")[0] == 0


def test_pins_of_another_copy_check_nothing_and_survive_pinning(reproduce):
    edit_pins(lambda key, values: (key._replace(data="other"), values))
    status, output = reproduce("--from", "runs")
    assert status == 1 and "no pin for this copy" in output and "nothing was checked" in output
    assert reproduce("--from", "runs", "--pin")[0] == 0
    assert len(pins.read_pins(Path("recipe.csv"))) == 4


def test_an_absent_required_dataset_fails(reproduce):
    assert reproduce("--from", "runs", "--require", "ar")[0] == 1
    status, output = reproduce(runs=[FACES | {"required": True}])
    assert status == 1 and "FAILED pca_dpl_ar is required" in output


def test_an_unfinished_run_fails(reproduce):
    next(Path("runs").glob("digits/jobs/*/cells/*.npz")).unlink()
    status, output = reproduce("--from", "runs")
    assert status == 1 and "1 of 4 cells are missing" in output


def test_a_run_that_is_refused_fails_though_its_folder_holds_results(reproduce):
    status, output = reproduce("--output", "runs", runs=[DIGITS | {"overrides": ["methods=nsc"]}])
    assert status == 1 and "the run failed" in output


def test_the_page_has_the_command_the_tables_and_what_was_not_run(pinned):
    page = (pinned / "page.md").read_text("utf-8")
    assert "    python run.py 'methods=[src,crc]' 'splits=[0,1]'\n" in page
    assert (pinned / "runs" / "digits" / "table.md").read_text("utf-8") in page
    assert " cores, " in page and "- `pca_dpl_ar`: the dataset ar is absent" in page
    assert str(pinned) not in page


def test_the_page_keeps_the_runs_that_were_not_made_again(pinned, tmp_path, monkeypatch):
    isolate(monkeypatch, tmp_path)
    before = (pinned / "page.md").read_text("utf-8")
    (tmp_path / "page.md").write_text(before, "utf-8")
    shutil.copytree(pinned / "runs" / "digits", tmp_path / "runs" / "again")

    def page(*runs):
        assert main([write_recipe(tmp_path, *runs), "--pin", "--from", str(tmp_path / "runs")]) == 0
        return (tmp_path / "page.md").read_text("utf-8")

    again = DIGITS | {"name": "again"}
    both = page(again, DIGITS, FACES)
    assert both.endswith(before[before.index("## digits") :]) and "## again" in both
    assert both.count("\n| [") == 2 and both == page(again, DIGITS, FACES)
    assert page(again, FACES) == before.replace("[digits](#digits)", "[again](#again)").replace(
        "## digits", "## again"
    )


@pytest.mark.parametrize("name", ["quick", "full"])
def test_the_bundled_recipes_compose_and_own_their_pins(name):
    recipe = read_recipe(name)
    assert all(entry.dataset in NAMES for entry in recipe.entries)
    assert {key.run for key in pins.read_pins(recipe.pins)} <= {entry.name for entry in recipe.entries}
