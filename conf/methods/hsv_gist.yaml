# HSV fusion and GIST alone, with class dictionaries
defaults:
  - /pipeline/fusion@hsv_gist.pipeline.fuse
  - /features/gist@hsv_gist.pipeline.features
  - /pipeline/class_dictionaries@hsv_gist.pipeline.classify
  - _self_
hsv_gist:
  label: HSV, GIST
  citation: Liu and Wei
  pipeline:
    _target_: sparsevision.chain
