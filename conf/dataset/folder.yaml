# Your own images, one subfolder per class
name: folder
path: null  # holds the class folders, or train/ and test/ above them
skip_bad: false  # leave out unusable images instead of stopping
bit_depth: null  # bits in use in 16-bit files; null judges each file by its brightest pixel
