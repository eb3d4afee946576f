# An encoder of 4 × 4 cells, which the method adds, their pyramid and a linear SVM
_target_: sparsevision.chain
encode: {}
pool:
  _target_: sparsevision.encoding.Pyramid
classify:
  _target_: sparsevision.classify.LinearSVM
  C: ${oc.select:params.C,10.0}
