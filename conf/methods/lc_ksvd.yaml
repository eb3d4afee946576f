# Label-consistent K-SVD, with the classifier learnt alongside the atoms
defaults:
  - /pipeline/lc_ksvd@lc_ksvd
  - _self_
lc_ksvd:
  label: LC-KSVD2
  citation: Jiang, Lin and Davis 2011
