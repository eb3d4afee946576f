# The near-infrared image of a pair alone, with class dictionaries
defaults:
  - /pipeline/fused_scene@nir
  - _self_
nir:
  label: NIR
  citation: Liu and Wei
  pipeline:
    fuse:
      method: nir
