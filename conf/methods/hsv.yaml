# NIR in place of the HSV value, with class dictionaries
defaults:
  - /pipeline/fused_scene@hsv
  - _self_
hsv:
  label: HSV fusion
  citation: Liu and Wei
  pipeline:
    fuse:
      method: hsv
