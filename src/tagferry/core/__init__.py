"""The data structures that all other packages share: arrays, the corpus and the tag set."""
