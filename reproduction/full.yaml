# Every paper's experiments. A run's name is its experiment's unless it has a `name`.
# `spread: 1` narrows the tolerance of runs that learn no dictionary.
page: ../docs/results.md
runs:
  - {experiment: lscard_scene15}
  - {experiment: lscard_caltech101}
  - {experiment: lscard_corel10}
  - {experiment: edge_shift_orl, spread: 1}
  - {experiment: pca_dpl_yaleb}
  - {experiment: pca_dpl_ar}
  - {experiment: pca_dpl_mnist}
  - {experiment: hierarchy_caltech101}
  - {experiment: hierarchy_scene15}
  - {name: fisher_scene15, experiment: hierarchy_scene15, overrides: [methods=fisher, protocols=per_class]}
  - {experiment: hierarchy_caltech256}
  - {experiment: hierarchy_descriptors}
  - {experiment: hierarchy_fusion}
  - {experiment: hierarchy_layers}
  - {experiment: hierarchy_normalisation}
  - {experiment: hsv_fusion_rgbnir, spread: 1}
  - {experiment: hsv_fusion_features, spread: 1}
  - {experiment: hsv_fusion_dictionaries}
