# @package _global_
# The hierarchy with one to four layers. For scenes, add dataset=scene15 params.n_train=100
defaults:
  - override /dataset: caltech101
  - override /methods: [hierarchy]
  - override /protocols: [per_class]
title: The number of layers on Caltech-101
citation: Guo, Wang and Zhang 2016
metric: mean_class_accuracy
params:
  n_train: 30
  n_repeats: 3
  n_layers: [1, 2, 3, 4]
vary: [n_layers]
