# Colour GIST and PHOG side by side, 2,216 values
_target_: sparsevision.chain
describe:
  _target_: sparsevision.features.GistPhog
  gist_weight: ${oc.select:params.gist_weight,1.0}
  phog_weight: ${oc.select:params.phog_weight,1.0}
  normalize: true
