"""Interlinear glosses as evidence: each names a translation or a grammatical function."""
