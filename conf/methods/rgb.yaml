# The colour image of an RGB-NIR pair alone, with class dictionaries
defaults:
  - /pipeline/fused_scene@rgb
  - _self_
rgb:
  label: RGB
  citation: Liu and Wei
  pipeline:
    fuse:
      method: rgb
