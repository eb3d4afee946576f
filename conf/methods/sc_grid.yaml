# Lasso codes of dense SIFT on an even 4×4 grid: LSCARD without the Laplacian term
defaults:
  - /pipeline/scspm@sc_grid.pipeline
  - _self_
sc_grid:
  label: SC, even grid
  citation: Shi, Wan and Chen 2017 (ablation)
  pipeline:
    pool:
      levels: [4]
