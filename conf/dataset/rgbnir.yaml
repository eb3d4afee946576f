# RGB-NIR scenes: 477 pairs of colour and near-infrared images in 9 classes, or your own
name: rgbnir
path: null  # your own class folders of *_rgb and *_nir files
skip_bad: false  # leave out unusable images instead of stopping
bit_depth: null  # bits in use in 16-bit files; null judges each file by its brightest pixel
