# LLC codes of SIFT + Edge-SIFT, joined before coding
defaults:
  - /pipeline/encoded_cells@llc_sift_edge_sift.pipeline
  - /pipeline/llc_encoder@llc_sift_edge_sift.pipeline.encode
  - /pipeline/descriptor/sift_edge_sift@llc_sift_edge_sift.pipeline.encode.descriptor
  - _self_
llc_sift_edge_sift:
  label: LLC (SIFT + Edge-SIFT)
  citation: Guo, Wang and Zhang 2016
