"""Networks that turn descriptors into short codes: Wang et al.'s ResNets, and the classifier of `labelled-2d`."""
