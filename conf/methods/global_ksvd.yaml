# One dictionary for all classes; K-SVD
defaults:
  - /pipeline/dictionary_scheme@global_ksvd
  - _self_
global_ksvd:
  label: Global, K-SVD
  citation: Liu and Wei
  pipeline:
    classify:
      scheme: global
      ridge: 0.0
