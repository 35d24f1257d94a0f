"""Tagging files of any size: read blocks, tag them here or on workers, and write them in order."""
