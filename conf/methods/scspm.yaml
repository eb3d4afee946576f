# Lasso codes of dense SIFT on a spatial pyramid
defaults:
  - /pipeline/scspm@scspm.pipeline
  - _self_
scspm:
  label: ScSPM
  citation: Yang et al. 2009
