# SRC with coefficients that sum to one
defaults:
  - /pipeline/src@src_affine.pipeline
  - _self_
src_affine:
  label: SRC + affine
  citation: Liao and Yang 2016
  pipeline:
    classify:
      affine: true
