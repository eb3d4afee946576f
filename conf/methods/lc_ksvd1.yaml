# Label-consistent K-SVD, with the classifier fitted afterwards
defaults:
  - /pipeline/lc_ksvd@lc_ksvd1
  - _self_
lc_ksvd1:
  label: LC-KSVD1
  citation: Jiang, Lin and Davis 2011
  pipeline:
    classify:
      variant: 1
