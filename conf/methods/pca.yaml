# NIR in place of the colours' first principal component, with class dictionaries
defaults:
  - /pipeline/fused_scene@pca
  - _self_
pca:
  label: PCA fusion
  citation: Liu and Wei
  pipeline:
    fuse:
      method: pca
