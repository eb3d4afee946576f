# Extended Yale B, cropped: 2,414 images of 38 faces under changing light
name: yaleb
path: null  # a copy outside data_dir
skip_bad: false  # leave out unusable images instead of stopping
