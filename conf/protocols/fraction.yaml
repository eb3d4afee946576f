# Random splits that train on a share of each class
fraction:
  train: ${oc.select:params.train_fraction,0.5}
  n_splits: ${oc.select:params.n_repeats,10}
