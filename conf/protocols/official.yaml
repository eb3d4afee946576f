# The split that comes with the data
official: {}
