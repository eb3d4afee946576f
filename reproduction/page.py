"""The page of results: each run's command, hardware, tables and verdicts."""

import shlex
from pathlib import Path

import yaml

from sparsevision.cli.command import PATHS
from sparsevision.report import build_report
from sparsevision.runfolder import RunFolder
from sparsevision.storage import read_json, write_text

_INTRODUCTION = """\
# Results

`scripts/reproduce` writes this page from run folders; [Development](development.md#reproducing-the-papers)
says how. [Reports](reports.md) explains the marks, tests and verdicts."""


def write_page(path: Path, runs: list[Path], not_run: dict[str, str]) -> None:
    """`not_run` gives the reason for each name."""
    contents = [f"| [{run.name}](#{run.name.lower()}) | {_title(run)} |" for run in runs]
    parts = [_INTRODUCTION, "\n".join(["| Run | Title |", "|---|---|", *contents])]
    for run in runs:
        parts += [f"## {run.name}", f"    {command(run)}", _hardware(run), build_report(run).markdown.strip()]
    if not_run:
        parts += ["## Not run", "\n".join(f"- `{name}`: {reason}" for name, reason in not_run.items())]
    write_text(path, "\n\n".join(parts) + "\n")


def command(path: Path) -> str:
    """What repeats the run, with PATH in place of any path."""
    folder = RunFolder(path)
    run = folder.read_run()
    words = ["-m"] * any(run.jobs.values())
    for override in run.overrides:
        key = override.partition("=")[0]
        words.append(f"{key}=PATH" if key in PATHS else override)
    configs = (folder.job(job).path / "config.yaml" for job in run.jobs)
    chosen = [yaml.safe_load(config.read_bytes())["splits"] for config in configs if config.exists()]
    if chosen and None not in chosen:
        splits = sorted({split for part in chosen for split in (part if isinstance(part, list) else [part])})
        words.append(f"splits={splits if len(splits) > 1 else splits[0]}".replace(" ", ""))
    return shlex.join(["python", "run.py", *words])


def _title(path: Path) -> str:
    folder = RunFolder(path)
    jobs = (folder.job(job).read_job() for job in folder.read_run().jobs)
    return "; ".join(dict.fromkeys(job.title for job in jobs if job))


def _hardware(path: Path) -> str:
    records = map(read_json, sorted(path.glob("jobs/*/provenance.json")))
    line = "{processor}, {cores} cores, {system}; Python {python}, NumPy {numpy}."
    return " ".join(dict.fromkeys(line.format(**r["machine"], **r["versions"]) for r in records))
