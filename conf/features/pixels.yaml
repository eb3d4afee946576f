# Grey levels; vectors pass through
defaults:
  - /pipeline/pixels@pixels
  - _self_
_target_: sparsevision.chain
