# PHOG, 680 values
_target_: sparsevision.chain
describe:
  _target_: sparsevision.features.PHOG
