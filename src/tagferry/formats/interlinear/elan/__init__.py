"""The ELAN Annotation Format (EAF): parse its tiers, find their roles, and add a tier of labels."""

from tagferry.formats.interlinear.elan.reader import read_interlinear

__all__ = ["read_interlinear"]
