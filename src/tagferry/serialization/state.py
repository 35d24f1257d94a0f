"""Everything that a tagger consists of, and that a model file stores."""

from dataclasses import dataclass
from typing import Any

from tagferry.core.tagset import TagSet
from tagferry.models.constraints import DecodingConstraints
from tagferry.models.weights import SequenceModel
from tagferry.supervision.glosses.model import GlossModel
from tagferry.tokenization.rules import TokenizerRules


@dataclass(frozen=True)
class TaggerState:
    """The data of a tagger, without its caches."""

    tagset: TagSet
    model: SequenceModel
    constraints: DecodingConstraints
    tokenizer_rules: TokenizerRules
    info: dict[str, Any]
    """The settings, input checksums, credits and summary of its build."""
    glosses: GlossModel | None = None
    """None if the tagger ignores the glosses of its input."""
