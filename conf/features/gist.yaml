# Colour GIST, 1,536 values
_target_: sparsevision.chain
describe:
  _target_: sparsevision.features.GIST
