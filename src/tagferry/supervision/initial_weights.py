"""The CRF's initial weights for kinds of words that a training corpus may lack, as a Bible does."""

from tagferry.core.tagset import UPOS, TagSet
from tagferry.models.crf import InitialWeight
from tagferry.models.templates import Attribute

_TAG_BY_KIND = {"0": "NUM", "+": "SYM", "%": "SYM", ",": "PUNCT"}
_KIND_WEIGHT = 12.0


def create_initial_weights(tagset: TagSet) -> list[InitialWeight]:
    """Return weights that make digits numerals, and so on, until the corpus shows otherwise."""
    return [
        InitialWeight(word, Attribute.KIND, _KIND_WEIGHT * tagset.upos_matrix[:, UPOS.indexes[tag]])
        for word, tag in _TAG_BY_KIND.items()
    ]
