# Every paper's experiments. A run's name is its experiment's unless it has a `name`.
# `spread: 1` narrows the tolerance of runs that learn no dictionary.
page: ../docs/results.md
findings:
  - &lscard
    paper: LSCARD
    claim: LSCARD beats ScSPM
    published: a ranking
    data: Scene-15, 10-fold
    run: lscard_scene15
    table: Mean class accuracy
    column: 10-fold
    rows: [LSCARD, ScSPM]
  - {<<: *lscard, data: "Caltech-101, 10-fold", run: lscard_caltech101}
  - {<<: *lscard, data: "Corel-10, 10-fold", run: lscard_corel10}
  - &shifts
    paper: Edge-shift SRC
    claim: Shifted copies help SRC with 1 image per person
    published: a ranking
    data: ORL, 40 axes
    run: edge_shift_orl
    table: "Accuracy (%), equal here to mean class accuracy: 1 per class"
    column: "40"
    rows: [SRC + shifts, SRC]
  - <<: *shifts
    claim: The affine constraint helps further with 1 image per person
    rows: [SRC + shifts + affine, SRC + shifts]
  - &dpl
    paper: PCA-started DPL
    claim: The principal start is more accurate than the random one
    published: a ranking
    data: YaleB, half for training
    run: pca_dpl_yaleb
    table: "Accuracy and cost: 50%"
    column: Accuracy (%)
    rows: [PCA-DPL, DPL]
  - {<<: *dpl, claim: The principal start converges in fewer rounds, column: Rounds}
  - &hierarchy
    paper: Multi-descriptor hierarchy
    claim: The hierarchy reaches its published accuracy, in the class mean
    published: "81.86"
    data: Caltech-101, 30 per class
    run: hierarchy_caltech101_splits
    table: Mean class accuracy
    column: 30 per class
    rows: [Hierarchy]
  - <<: *hierarchy
    claim: The hierarchy reaches its published accuracy, in overall accuracy
    table: Accuracy
  - paper: RGB-NIR fusion
    claim: HSV fusion beats colour alone
    published: 74.75 against 63.64
    data: 180 of the 477 pairs
    run: hsv_fusion_rgbnir
    table: Mean class accuracy
    column: 11 tested per class
    rows: [HSV fusion, RGB]
runs:
  - {experiment: lscard_scene15, headline: {protocol: kfold_10}}
  - {experiment: lscard_corel10, headline: {protocol: kfold_10}}
  - {experiment: lscard_caltech101, headline: {protocol: kfold_10}}
  - {experiment: edge_shift_orl, spread: 1, headline: {protocol: train_3, setting: n_components=40}}
  - {experiment: pca_dpl_yaleb, headline: {protocol: fraction_0.5}}
  - {experiment: pca_dpl_ar, headline: {protocol: kfold_10}}
  - {experiment: pca_dpl_mnist, headline: {protocol: official}}
  - {experiment: patches_mnist, headline: {protocol: official}}
  - name: hierarchy_caltech101_folds
    experiment: hierarchy_caltech101
    overrides: &folds ["methods=[hierarchy,scspm]", protocols=kfold, "claims=[]", compare_to=scspm]
    headline: {protocol: kfold_10}
  - {name: hierarchy_scene15_folds, experiment: hierarchy_scene15, overrides: *folds, headline: {protocol: kfold_10}}
  - name: hierarchy_caltech101_splits
    experiment: hierarchy_caltech101
    overrides: ["methods=[hierarchy,scspm]", protocols=per_class]
    headline: {protocol: train_30}
  - experiment: hierarchy_caltech101
    overrides: &three [protocols=per_class, params.n_repeats=3]
    headline: {protocol: train_30}
    note: &seen >-
      The settings of `hierarchy_tuned`, `fisher` and `fused` were chosen on images of which each split tests on
      some. The manual's page on the hierarchy gives their scores on the images that no tuning saw.
  - experiment: hierarchy_scene15
    overrides: *three
    headline: {protocol: train_100, split: 0}
    note: &tuned >-
      The settings of `hierarchy_tuned` and `fisher` were chosen on split 0's training images. Other splits test
      on some of those, so only split 0 is a clean score for these two, and their means may flatter them.
  - name: hierarchy_scene15_splits
    experiment: hierarchy_scene15
    overrides: ["methods=[hierarchy,scspm]", protocols=per_class]
  - name: fisher_scene15
    experiment: hierarchy_scene15
    overrides: [methods=fisher, protocols=per_class, "claims=[]"]
    note: *tuned
  - {experiment: hierarchy_caltech256, headline: &clean {protocol: train_30, split: 0}}
  - {experiment: hierarchy_descriptors}
  - {name: hierarchy_descriptors_complete, experiment: hierarchy_descriptors, overrides: ["params.step=[8]", splits=0]}
  - {experiment: hierarchy_fusion}
  - {name: hierarchy_fusion_complete, experiment: hierarchy_fusion, overrides: [splits=0]}
  - {experiment: hierarchy_layers}
  - {experiment: hierarchy_normalisation}
  - {experiment: hmp_caltech101, overrides: ["methods=[hmp]"], headline: {protocol: train_30}}
  - {name: hmp_caltech101_complete, experiment: hmp_caltech101, overrides: ["methods=[hmp]", splits=0]}
  - name: mhmp_caltech101
    experiment: hmp_caltech101
    overrides: ["methods=[hmp_tuned,mhmp]"]
    headline: *clean
    note: &chosen >-
      The settings were chosen on split 0's training images, so only that split is a clean score.
  - name: mhmp_caltech101_complete
    experiment: hmp_caltech101
    overrides: ["methods=[mhmp]"]
    note: >-
      The settings were chosen on images of which each split tests on some. The manual's page on raw patches gives
      the score on the images that no tuning saw.
  - {experiment: fused_caltech101, headline: {protocol: train_30}, note: *seen}
  - {experiment: fused_scene15, headline: {protocol: train_100, split: 0}, note: *chosen}
  - {experiment: hsv_fusion_rgbnir, spread: 1, headline: {protocol: test_11}}
  - {experiment: hsv_fusion_features, spread: 1}
  - {experiment: hsv_fusion_dictionaries}
  - experiment: baselines_yaleb
    headline: {protocol: fraction_0.5}
    note: Its times were taken on a busy machine, so compare them only roughly.
  - {experiment: robust_yaleb, headline: {protocol: official, setting: "corruption=occlusion, level=0.4"}}
  # These need the extra `deep`. The network's precision depends on the processor, which moves scores by tenths.
  - experiment: pretrained_scene15
    spread: 4
    headline: {protocol: train_100, split: 0}
    note: &defaults >-
      The defaults of `token_spm` and `probe` were chosen on split 0's training images, so only that split is a
      clean score for them.
  - {experiment: pretrained_caltech101, spread: 4, headline: *clean, note: *defaults}
