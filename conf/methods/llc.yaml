# Locality-constrained linear codes of dense SIFT on a spatial pyramid
defaults:
  - /pipeline/spm@llc.pipeline
  - _self_
llc:
  label: LLC
  citation: Wang et al. 2010
  pipeline:
    encode:
      dictionary:
        _target_: sparsevision.dictionary.KMeansDictionary
        n_neighbors: 5
      pooling: max
    classify:
      C: ${oc.select:params.C,10.0}
