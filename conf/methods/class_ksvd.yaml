# A dictionary per class, one code on them all; K-SVD
defaults:
  - /pipeline/dictionary_scheme@class_ksvd
  - _self_
class_ksvd:
  label: Class, K-SVD
  citation: Liu and Wei
  pipeline:
    classify:
      scheme: class
      ridge: 0.0
