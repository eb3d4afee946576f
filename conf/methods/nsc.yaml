# Nearest class subspace
nsc:
  label: NSC
  citation: Lee, Ho and Kriegman 2005
  pipeline:
    _target_: sparsevision.chain
    features: ${features}
    classify:
      _target_: sparsevision.classify.NSC
      rank: ${oc.select:params.nsc_rank,null}
