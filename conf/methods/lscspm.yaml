# Laplacian codes of dense SIFT on a spatial pyramid
defaults:
  - /pipeline/lscspm@lscspm.pipeline
  - _self_
lscspm:
  label: LScSPM
  citation: Gao et al. 2010
