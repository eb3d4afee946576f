# SRC on shifted training images, with coefficients that sum to one
defaults:
  - /pipeline/edge_shift@src_shift_affine
  - _self_
src_shift_affine:
  label: SRC + shifts + affine
  citation: Liao and Yang 2016
  pipeline:
    classify:
      estimator:
        classify:
          affine: true
