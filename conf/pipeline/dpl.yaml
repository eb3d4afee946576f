# Features, then dictionary pair learning; both starts share the atom count and the stopping rule
pipeline:
  _target_: sparsevision.chain
  features: ${features}
  classify:
    _target_: sparsevision.classify.DPL
    n_atoms: ${oc.select:params.dpl_atoms,14}  # per class; a share such as 0.95 chooses by energy
    tau: ${oc.select:params.tau,0.05}
    lam: ${oc.select:params.lam,0.003}
    init: random
    max_iter: ${oc.select:params.dpl_max_iter,200}
    tol: ${oc.select:params.dpl_tol,0.01}
