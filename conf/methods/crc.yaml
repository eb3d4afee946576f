# Collaborative representation: ridge codes on the training samples
crc:
  label: CRC
  citation: Zhang, Yang and Feng 2011
  pipeline:
    _target_: sparsevision.chain
    features: ${features}
    classify:
      _target_: sparsevision.classify.CRC
      ridge: ${oc.select:params.crc_ridge,0.001}
