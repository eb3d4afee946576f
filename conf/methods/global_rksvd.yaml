# One dictionary for all classes; regularised K-SVD
defaults:
  - /pipeline/dictionary_scheme@global_rksvd
  - _self_
global_rksvd:
  label: Global, regularised K-SVD
  citation: Liu and Wei
  pipeline:
    classify:
      scheme: global
