"""Normalization, tokenization and sentence segmentation, the same in a build and in tagging."""
