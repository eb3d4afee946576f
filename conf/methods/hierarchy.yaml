# SIFT and KDES-S joined, two layers of sparse coding, and cells weighted by their area
defaults:
  - /pipeline/encoded@hierarchy.pipeline
  - /pipeline/hierarchy_encoder@hierarchy.pipeline.encode
  - /pipeline/descriptor/sift_kdes@hierarchy.pipeline.encode.descriptor
  - _self_
hierarchy:
  label: Hierarchy
  citation: Guo, Wang and Zhang 2016
