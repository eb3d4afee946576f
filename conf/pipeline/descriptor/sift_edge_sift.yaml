# SIFT and Edge-SIFT joined at each patch
defaults:
  - /pipeline/descriptor/sift@first
  - /pipeline/descriptor/edge_sift@second
  - _self_
_target_: sparsevision.features.JoinedDescriptor
balance: ${oc.select:params.balance,1.0}
