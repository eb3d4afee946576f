# Fusion, features, then class dictionaries
defaults:
  - /pipeline/fusion@pipeline.fuse
  - _self_
  - /pipeline/class_dictionaries@pipeline.classify
pipeline:
  _target_: sparsevision.chain
  features: ${features}
