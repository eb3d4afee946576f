"""The command line: the only code that knows Hydra.

    command      argv → flags, and one list of overrides per job
    catalog      the config files that exist
    composition  overrides → Hydra's config
    spec         that config, checked by `checks` and resolved into plain data
    build        plain data → estimators, protocols and the dataset
    evaluate     a run: its folder, its jobs (`job`), their launcher (`launch`) and the report
    train, predict, housekeeping   the other tasks

Nothing up to `spec` imports NumPy, so a mistake in the command is reported at once.
"""

from sparsevision.cli.entry import main

__all__ = ["main"]
