"""The inputs of the cross-lingual network. They hold no spelling, so they suit any language."""
