# Random splits with a fixed number of training, or of test, samples per class
per_class:
  n_train: ${oc.select:params.n_train,null}  # a number or a list; give this, n_test or both
  n_test: ${oc.select:params.n_test,null}
  n_splits: ${oc.select:params.n_repeats,10}
