# Features and SRC, both fitted on each training image and its four shifts
defaults:
  - _self_
  - /pipeline/src@pipeline.classify.estimator
pipeline:
  _target_: sparsevision.chain
  classify:
    _target_: sparsevision.classify.EdgeShift
    shift: ${oc.select:params.shift,1}
    fit_features_on: ${oc.select:params.fit_features_on,all}
