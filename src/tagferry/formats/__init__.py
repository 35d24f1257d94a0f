"""One module per file format. Nothing here knows about models."""
