# Plain lasso codes. alpha is half of the papers' λ
defaults:
  - spm@_here_
  - _self_
encode:
  dictionary:
    alpha: ${oc.select:params.alpha,0.15}
classify:
  C: ${oc.select:params.C,5.0}
