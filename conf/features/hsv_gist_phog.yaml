# RGB-NIR pairs fused in HSV, then colour GIST and PHOG
defaults:
  - /pipeline/fusion@fuse
  - gist_phog
  - _self_
