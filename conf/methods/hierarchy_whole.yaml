# The hierarchy with whole blocks and images normalised, and not their cells
defaults:
  - /pipeline/encoded@hierarchy_whole.pipeline
  - /pipeline/hierarchy_encoder@hierarchy_whole.pipeline.encode
  - /pipeline/descriptor/sift_kdes@hierarchy_whole.pipeline.encode.descriptor
  - _self_
hierarchy_whole:
  label: Hierarchy, cells not normalised
  citation: Guo, Wang and Zhang 2016
  pipeline:
    encode:
      p: null
