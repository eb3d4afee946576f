# HSV fusion, and GIST and PHOG joined without scaling either
defaults:
  - /pipeline/fusion@hsv_unscaled.pipeline.fuse
  - /features/gist_phog@hsv_unscaled.pipeline.features
  - /pipeline/class_dictionaries@hsv_unscaled.pipeline.classify
  - _self_
hsv_unscaled:
  label: HSV, unscaled GIST + PHOG
  citation: Liu and Wei
  pipeline:
    _target_: sparsevision.chain
    features:
      describe:
        normalize: false
