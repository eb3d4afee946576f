# Sums of multi-scale RootSIFT residuals from their k-means centres
defaults:
  - /pipeline/encoded@vlad.pipeline
  - /pipeline/aggregation@vlad.pipeline.encode
  - _self_
vlad:
  label: VLAD
  citation: Jégou et al. 2010
  pipeline:
    encode:
      _target_: sparsevision.encoding.VLAD
