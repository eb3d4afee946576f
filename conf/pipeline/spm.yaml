# Dense SIFT, lasso codes, max pooling over a pyramid, and a linear SVM, with Yang's constants
_target_: sparsevision.chain
encode:
  _target_: sparsevision.encoding.BagOfFeatures
  descriptor:
    _target_: sparsevision.features.DenseSIFT
    patch: ${oc.select:params.patch,16}
    step: ${oc.select:params.step,8}
    max_side: ${oc.select:params.max_side,300}
  dictionary:
    _target_: sparsevision.dictionary.LassoDictionary
    n_atoms: ${oc.select:params.n_atoms,1024}
  grid: 4
  n_descriptors: ${oc.select:params.n_descriptors,100000}
pool:
  _target_: sparsevision.encoding.Pyramid
  grid: ${..encode.grid}
  levels: [1, 2, 4]
classify:
  _target_: sparsevision.classify.LinearSVM
