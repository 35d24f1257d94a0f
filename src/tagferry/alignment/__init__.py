"""From bitext to link probabilities."""
