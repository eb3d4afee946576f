# Improved Fisher vectors of multi-scale RootSIFT
defaults:
  - /pipeline/encoded@fisher.pipeline
  - /pipeline/aggregation@fisher.pipeline.encode
  - _self_
fisher:
  label: Fisher vector
  citation: Perronnin, Sánchez and Mensink 2010
  pipeline:
    encode:
      _target_: sparsevision.encoding.FisherVector
      intra_norm: ${oc.select:params.fisher_intra_norm,true}
