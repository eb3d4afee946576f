# Laplacian codes. alpha is half of the papers' λ
defaults:
  - scspm@_here_
  - _self_
encode:
  dictionary:
    _target_: sparsevision.dictionary.LaplacianDictionary
    alpha: ${oc.select:params.laplacian_alpha,0.2}
    beta: ${oc.select:params.beta,0.2}
    n_templates: ${oc.select:params.n_templates,8000}
    weights: ${oc.select:params.graph_weights,normalized}
