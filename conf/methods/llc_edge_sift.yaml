# LLC codes of Edge-SIFT
defaults:
  - /pipeline/encoded_cells@llc_edge_sift.pipeline
  - /pipeline/llc_encoder@llc_edge_sift.pipeline.encode
  - /pipeline/descriptor/edge_sift@llc_edge_sift.pipeline.encode.descriptor
  - _self_
llc_edge_sift:
  label: LLC (Edge-SIFT)
  citation: Guo, Wang and Zhang 2016
