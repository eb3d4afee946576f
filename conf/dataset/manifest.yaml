# Your own images, listed in a CSV of path and label, optionally split and group
name: manifest
path: null  # the CSV file
skip_bad: false  # leave out unusable images instead of stopping
bit_depth: null  # bits in use in 16-bit files; null judges each file by its brightest pixel
root: null  # where relative paths start; null is the CSV file's folder
encoding: utf-8
path_column: path
label_column: label
split_column: split  # used if present; null ignores it
group_column: group  # used if present; null ignores it
