# SRC on the training images and their one-pixel shifts
defaults:
  - /pipeline/edge_shift@src_shift
  - _self_
src_shift:
  label: SRC + shifts
  citation: Liao and Yang 2016
