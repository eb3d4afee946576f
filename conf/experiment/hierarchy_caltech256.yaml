# @package _global_
# The multi-descriptor hierarchy against its baselines, on Caltech-256. At 60 per class it needs 60 GB of disk
defaults:
  - override /dataset: caltech256
  - override /methods: [hierarchy, hierarchy_tuned, fisher, vlad, scspm]
  - override /protocols: [per_class]
title: The multi-descriptor hierarchy on Caltech-256
citation: Guo, Wang and Zhang 2016
metric: mean_class_accuracy
params:
  n_train: [15, 30, 45, 60]
  n_atoms: 2048
  fisher_step: 4
  fisher_threshold: 1.0
  fisher_scales: [1, 0.71, 0.5, 0.35]
  fisher_grids: [[1, 1], [2, 2]]
published:
  - {method: scspm, protocol: train_15, metric: mean_class_accuracy, value: 27.73, std: 0.51, source: "Yang et al. 2009"}
  - {method: scspm, protocol: train_30, metric: mean_class_accuracy, value: 34.02, std: 0.35, source: "Yang et al. 2009"}
  - {method: scspm, protocol: train_45, metric: mean_class_accuracy, value: 37.46, std: 0.55, source: "Yang et al. 2009"}
  - {method: scspm, protocol: train_60, metric: mean_class_accuracy, value: 40.14, std: 0.91, source: "Yang et al. 2009"}
