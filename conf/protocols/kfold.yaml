# Stratified k-fold cross-validation
kfold:
  n_splits: ${oc.select:params.n_folds,10}
