# Features, then dictionaries
defaults:
  - _self_
  - /pipeline/class_dictionaries@pipeline.classify
pipeline:
  _target_: sparsevision.chain
  features: ${features}
