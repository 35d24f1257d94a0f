"""The files of a review project: its manifest and its annotations."""
