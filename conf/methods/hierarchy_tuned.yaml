# The paper's three descriptors, each coded once by the lasso and then fused: see docs/methods/hierarchy.md
defaults:
  - /pipeline/encoded@hierarchy_tuned.pipeline
  - /pipeline/tuned_path@hierarchy_tuned.pipeline.encode.first.first
  - /pipeline/descriptor/sift@hierarchy_tuned.pipeline.encode.first.first.descriptor
  - /pipeline/tuned_path@hierarchy_tuned.pipeline.encode.first.second
  - /pipeline/descriptor/edge_sift@hierarchy_tuned.pipeline.encode.first.second.descriptor
  - /pipeline/tuned_path@hierarchy_tuned.pipeline.encode.second
  - /pipeline/descriptor/kdes@hierarchy_tuned.pipeline.encode.second.descriptor
  - _self_
hierarchy_tuned:
  label: Hierarchy, tuned
  citation: after Guo, Wang and Zhang 2016
  pipeline:
    encode:
      _target_: sparsevision.encoding.Concatenation
      first:
        _target_: sparsevision.encoding.Concatenation
        first:
          descriptor:
            patch: ${oc.select:params.tuned_patch,48}
            threshold: ${oc.select:params.tuned_threshold,4.0}
        second:
          descriptor:
            patch: 64
            threshold: 4.0
      second:
        dictionary:
          alpha: 0.5  # KDES-S is several times longer than SIFT
      balance: 0.5  # SIFT, Edge-SIFT and KDES-S get energies of 2 : 2 : 1
