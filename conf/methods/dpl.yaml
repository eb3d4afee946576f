# Projective dictionary pair learning from a random start
defaults:
  - /pipeline/dpl@dpl
  - _self_
dpl:
  label: DPL
  citation: Gu et al. 2014
