# Linear SVM on features of unit length
svm:
  label: Linear SVM
  citation: Cortes and Vapnik 1995
  pipeline:
    _target_: sparsevision.chain
    features: ${features}
    normalize:
      _target_: sklearn.preprocessing.Normalizer
    classify:
      _target_: sparsevision.classify.LinearSVM
      C: ${oc.select:params.C,10.0}
