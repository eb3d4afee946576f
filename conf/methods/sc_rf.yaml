# Lasso codes of dense SIFT on an even 4×4 grid, with a random forest
defaults:
  - /pipeline/spm@sc_rf.pipeline
  - _self_
sc_rf:
  label: SC-RF
  citation: Tang et al. 2012
  pipeline:
    encode:
      dictionary:
        alpha: ${oc.select:params.alpha,0.15}
    pool:
      levels: [4]
    classify:
      _target_: sklearn.ensemble.RandomForestClassifier
      n_estimators: ${oc.select:params.n_trees,500}
      max_features: sqrt
      n_jobs: ${n_jobs}
