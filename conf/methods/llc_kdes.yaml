# LLC codes of KDES-S
defaults:
  - /pipeline/encoded_cells@llc_kdes.pipeline
  - /pipeline/llc_encoder@llc_kdes.pipeline.encode
  - /pipeline/descriptor/kdes@llc_kdes.pipeline.encode.descriptor
  - _self_
llc_kdes:
  label: LLC (KDES-S)
  citation: Guo, Wang and Zhang 2016
