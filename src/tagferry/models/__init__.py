"""Features, clusters and sequence models. Nothing here knows about files or bitext."""
