# A dictionary per class, one code on them all; regularised K-SVD
defaults:
  - /pipeline/dictionary_scheme@class_rksvd
  - _self_
class_rksvd:
  label: Class, regularised K-SVD
  citation: Liu and Wei
  pipeline:
    classify:
      scheme: class
