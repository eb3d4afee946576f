# One hierarchy on SIFT and one on KDES-S, joined after coding
defaults:
  - /pipeline/encoded@hierarchy_late.pipeline
  - /pipeline/hierarchy_encoder@hierarchy_late.pipeline.encode.first
  - /pipeline/descriptor/sift@hierarchy_late.pipeline.encode.first.descriptor
  - /pipeline/hierarchy_encoder@hierarchy_late.pipeline.encode.second
  - /pipeline/descriptor/kdes@hierarchy_late.pipeline.encode.second.descriptor
  - _self_
hierarchy_late:
  label: Hierarchy, fused after coding
  citation: Guo, Wang and Zhang 2016
  pipeline:
    encode:
      _target_: sparsevision.encoding.Concatenation
      balance: ${oc.select:params.balance,1.0}
