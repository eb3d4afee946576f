import pytest

from sparsevision.report import build, build_report
from tests.report.synthetic import write_run


@pytest.fixture
def report_on(tmp_path, monkeypatch):
    """Write a run into tmp_path and report on it, without the page and its drawing."""
    monkeypatch.setattr(build, "write_page", lambda *arguments: None)
    return lambda *jobs, **shared: build_report(write_run(tmp_path, *jobs, **shared))
