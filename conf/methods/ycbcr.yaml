# NIR in place of the luma, with class dictionaries
defaults:
  - /pipeline/fused_scene@ycbcr
  - _self_
ycbcr:
  label: YCbCr fusion
  citation: Liu and Wei
  pipeline:
    fuse:
      method: ycbcr
