# @package _global_
# SIFT and KDES-S joined before or after coding, under LLC and under the hierarchy
defaults:
  - override /dataset: caltech101
  - override /methods: [llc_sift_kdes, llc_late, hierarchy, hierarchy_late]
  - override /protocols: [per_class]
title: The order of fusion and coding on Caltech-101
citation: Guo, Wang and Zhang 2016
metric: mean_class_accuracy
params:
  n_train: 30
  n_repeats: 3
claims:
  - text: The hierarchy does better with fusion before coding
    method: hierarchy
    beats: hierarchy_late
    metric: mean_class_accuracy
    protocol: train_30
    source: Guo, Wang and Zhang 2016
  - text: The hierarchy beats LLC on the same descriptors
    method: hierarchy
    beats: llc_sift_kdes
    metric: mean_class_accuracy
    protocol: train_30
    source: Guo, Wang and Zhang 2016
