# LLC codes of SIFT and of KDES-S, joined after coding
defaults:
  - /pipeline/encoded_cells@llc_late.pipeline
  - /pipeline/llc_encoder@llc_late.pipeline.encode.first
  - /pipeline/descriptor/sift@llc_late.pipeline.encode.first.descriptor
  - /pipeline/llc_encoder@llc_late.pipeline.encode.second
  - /pipeline/descriptor/kdes@llc_late.pipeline.encode.second.descriptor
  - _self_
llc_late:
  label: LLC (fused after coding)
  citation: Guo, Wang and Zhang 2016
  pipeline:
    encode:
      _target_: sparsevision.encoding.Concatenation
      balance: ${oc.select:params.balance,1.0}
      n_cells: 16
