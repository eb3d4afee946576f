# A dictionary per class, a code on each; K-SVD
defaults:
  - /pipeline/dictionary_scheme@local_ksvd
  - _self_
local_ksvd:
  label: Local, K-SVD
  citation: Liu and Wei
  pipeline:
    classify:
      scheme: local
      ridge: 0.0
