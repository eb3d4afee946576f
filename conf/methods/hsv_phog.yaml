# HSV fusion and PHOG alone, with class dictionaries
defaults:
  - /pipeline/fusion@hsv_phog.pipeline.fuse
  - /features/phog@hsv_phog.pipeline.features
  - /pipeline/class_dictionaries@hsv_phog.pipeline.classify
  - _self_
hsv_phog:
  label: HSV, PHOG
  citation: Liu and Wei
  pipeline:
    _target_: sparsevision.chain
