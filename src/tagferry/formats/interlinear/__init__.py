"""Interlinear glossed text. Each format's module returns a `Document`, which writes itself back."""
