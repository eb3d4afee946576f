# Dictionary pair learning started from each class's principal axes
defaults:
  - /pipeline/dpl@pca_dpl
  - _self_
pca_dpl:
  label: PCA-DPL
  citation: Zhang, Zhang and Yu 2017
  pipeline:
    classify:
      init: pca
