"""Dictionary formats."""
