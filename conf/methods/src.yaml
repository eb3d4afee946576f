# Sparse representation on the training samples; the least class residual wins
defaults:
  - /pipeline/src@src.pipeline
  - _self_
src:
  label: SRC
  citation: Wright et al. 2009
