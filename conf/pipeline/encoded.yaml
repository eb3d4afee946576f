# An encoder, which the method adds, and a linear SVM
_target_: sparsevision.chain
encode: {}
classify:
  _target_: sparsevision.classify.LinearSVM
  C: ${oc.select:params.C,10.0}
