# LLC codes of SIFT + KDES-S, joined before coding
defaults:
  - /pipeline/encoded_cells@llc_sift_kdes.pipeline
  - /pipeline/llc_encoder@llc_sift_kdes.pipeline.encode
  - /pipeline/descriptor/sift_kdes@llc_sift_kdes.pipeline.encode.descriptor
  - _self_
llc_sift_kdes:
  label: LLC (SIFT + KDES-S)
  citation: Guo, Wang and Zhang 2016
