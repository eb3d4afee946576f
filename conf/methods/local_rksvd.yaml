# A dictionary per class, a code on each; regularised K-SVD
defaults:
  - /pipeline/dictionary_scheme@local_rksvd
  - _self_
local_rksvd:
  label: Local, regularised K-SVD
  citation: Liu and Wei
  pipeline:
    classify:
      scheme: local
