# Features, then SRC
_target_: sparsevision.chain
features: ${features}
classify:
  _target_: sparsevision.classify.SRC
  alpha: ${oc.select:params.alpha,0.01}
  affine: false
