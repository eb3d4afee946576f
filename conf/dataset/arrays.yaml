# Your own feature vectors, in an .npz or .mat file
name: arrays
path: null
features_key: null  # null tries X, fea, featureMat, features, and X_train with X_test
labels_key: null  # null tries y, gnd, labelMat, labels, and y_train with y_test
groups_key: null
samples_in: null  # rows or columns; null goes by the number of labels
