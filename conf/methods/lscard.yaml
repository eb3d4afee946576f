# Laplacian codes of dense SIFT on an even 4×4 grid
defaults:
  - /pipeline/lscspm@lscard.pipeline
  - _self_
lscard:
  label: LSCARD
  citation: Shi, Wan and Chen 2017
  pipeline:
    pool:
      levels: [4]
