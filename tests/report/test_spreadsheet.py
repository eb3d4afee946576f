import numpy as np
import pytest

from sparsevision.report.spreadsheet import write_csv
from tests.report.synthetic import read_rows


def round_trip(tmp_path, values):
    write_csv(tmp_path / "a.csv", {"value": values, "n": range(len(values))})
    return [row["value"] for row in read_rows(tmp_path / "a.csv")]


def test_ordinary_text_is_unchanged(tmp_path):
    labels = ["-1", "+1", "-0.5", "-1e-3", "01", "NA", "-", "厨房", "<b>&_%", 'a,"b"', "a\nb", "a\rb", "a=b"]
    assert round_trip(tmp_path, np.array(labels)) == labels


def test_formulas_become_text(tmp_path):
    formulas = ["=1+1", "-1+2", "+SUM(A1)", "@x", " =1", "\t1"]
    assert round_trip(tmp_path, formulas) == ["'" + formula for formula in formulas]


def test_numbers_keep_their_digits_and_nan_is_empty(tmp_path):
    assert round_trip(tmp_path, np.array([-1 / 3, np.nan])) == [repr(-1 / 3), ""]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    round_trip(tmp_path, ["old"])
    with pytest.raises(ValueError, match="shorter"):
        write_csv(tmp_path / "a.csv", {"a": [1, 2], "b": [1]})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["value,n\nold,0\n"]
