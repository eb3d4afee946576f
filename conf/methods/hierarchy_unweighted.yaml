# The hierarchy with every cell normalised to the same length
defaults:
  - /pipeline/encoded@hierarchy_unweighted.pipeline
  - /pipeline/hierarchy_encoder@hierarchy_unweighted.pipeline.encode
  - /pipeline/descriptor/sift_kdes@hierarchy_unweighted.pipeline.encode.descriptor
  - _self_
hierarchy_unweighted:
  label: Hierarchy, equal cells
  citation: Guo, Wang and Zhang 2016
  pipeline:
    encode:
      decay: 0.0
