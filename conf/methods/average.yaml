# The mean of RGB and NIR, with class dictionaries
defaults:
  - /pipeline/fused_scene@average
  - _self_
average:
  label: Average
  citation: Liu and Wei
  pipeline:
    fuse:
      method: average
