# The settings of the hierarchy that did best within one Caltech-101 training set: see docs/methods/hierarchy.md
defaults:
  - /pipeline/encoded@hierarchy_tuned.pipeline
  - _self_
hierarchy_tuned:
  label: Hierarchy, tuned
  citation: after Guo, Wang and Zhang 2016
  pipeline:
    encode:
      _target_: sparsevision.encoding.Hierarchy
      descriptor:
        _target_: sparsevision.features.DenseSIFT
        patch: ${oc.select:params.tuned_patch,48}
        step: ${oc.select:params.step,8}
        max_side: ${oc.select:params.max_side,300}
        threshold: ${oc.select:params.tuned_threshold,4.0}
      dictionary:
        _target_: sparsevision.dictionary.LassoDictionary
        n_atoms: ${oc.select:params.n_atoms,4096}
        alpha: 0.15
      n_layers: 1
      p: null
      power: 0.5
      n_descriptors: ${oc.select:params.n_descriptors,200000}
