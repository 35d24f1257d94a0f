"""The hyperparameters of the CRF, and their values for each kind of supervision."""

from dataclasses import dataclass, replace

from tagferry.models.templates import Attribute, Slot, Templates


@dataclass(frozen=True, kw_only=True)
class CrfHyperparameters:
    """The features of a CRF, and how it is trained."""

    templates: Templates
    """The slots in which each attribute is a feature."""
    epochs: int = 2
    min_token_count: int = 0
    """A small corpus gets more epochs, until training has seen this many tokens."""
    max_epochs: int = 12
    learning_rate: float = 0.1
    initial_accumulator: float = 0.01
    """The start of AdaGrad's sums. A larger value shortens the first steps of a rare feature."""
    l2: float = 0.0
    margin: float = 0.0
    """A bonus for the tags that the lattice forbids, which the allowed tags must overcome."""
    rare_word_dropout: float = 0.0
    """With the value d, a type of frequency n is out of vocabulary in d / (d + n) of its tokens."""
    word_dropout: float = 0.0
    """A further share of all tokens that is treated as out of vocabulary."""
    entry_dropout: float = 0.0
    """The share of those tokens whose dictionary entry is hidden too."""
    replicas: int = 1
    """How many models are trained independently and averaged."""
    temperature: float = 1.0
    """The divisor of all final weights. It changes the probabilities, not the tags."""
    pruning_threshold: float = 0.0
    """A feature is dropped if none of its weights reaches this, which makes the file smaller."""


_SELF = (Slot.SELF,)
_BY_POSITION = Slot.MEDIAL, Slot.INITIAL
_NEIGHBORS = Slot.PREVIOUS, Slot.NEXT
_NARROW_WINDOW = _SELF + _NEIGHBORS
_WIDE_WINDOW = *_NARROW_WINDOW, Slot.SECOND_PREVIOUS, Slot.SECOND_NEXT

PAPER_CRF = CrfHyperparameters(
    templates=frozendict(
        {
            Attribute.BIAS: _SELF,
            Attribute.WORD: _NARROW_WINDOW,
            Attribute.SUFFIX1: _SELF,
            Attribute.SUFFIX2: _SELF,
            Attribute.SUFFIX3: _SELF,
            Attribute.CAPITAL: _SELF,
            Attribute.DIGIT: _SELF,
            Attribute.HYPHEN: _SELF,
            Attribute.KIND: _SELF,
            Attribute.CLUSTER: _SELF,
        }
    ),
    l2=1.0,
    min_token_count=200_000,
)
_PROJECTED_TEMPLATES = frozendict(
    {
        Attribute.BIAS: _SELF,
        Attribute.WORD: _NARROW_WINDOW,
        Attribute.STRIPPED_WORD: _SELF,
        Attribute.SUFFIX1: _SELF,
        Attribute.SUFFIX2: _NARROW_WINDOW,
        Attribute.SUFFIX3: _SELF,
        Attribute.SUFFIX4: _SELF,
        Attribute.SUFFIX5: _SELF,
        Attribute.PREFIX1: _SELF,
        Attribute.PREFIX2: _SELF,
        Attribute.PREFIX3: _SELF,
        Attribute.PREFIX4: _SELF,
        Attribute.SHAPE: _BY_POSITION + _NEIGHBORS,
        Attribute.CLUSTER: _SELF,
        Attribute.COARSE_CLUSTER: _NARROW_WINDOW,
        Attribute.CASE_PROFILE: _BY_POSITION,
        Attribute.CAPITALIZED_WORD: (Slot.MEDIAL,),
        Attribute.ENTRY: _SELF,
        Attribute.CAPITALIZED_ENTRY: _SELF,
        Attribute.KIND: _SELF,
    }
)
PROJECTED_CRF = CrfHyperparameters(
    templates=_PROJECTED_TEMPLATES,
    epochs=1,
    min_token_count=500_000,
    learning_rate=0.12,
    initial_accumulator=1.0,
    rare_word_dropout=2.0,
    word_dropout=0.08,
    entry_dropout=0.2,
    replicas=2,
    temperature=2.2,
)
ANNOTATED_CRF = replace(PROJECTED_CRF, min_token_count=200_000, replicas=1)
"""Annotations make up for shorter training, which keeps a review session responsive."""
WIDE_CRF = replace(
    PROJECTED_CRF,
    templates=_PROJECTED_TEMPLATES
    | {
        Attribute.WORD: _WIDE_WINDOW,
        Attribute.CLUSTER: _NARROW_WINDOW,
        Attribute.COARSE_CLUSTER: _WIDE_WINDOW,
        Attribute.LENGTH: _SELF,
        Attribute.HYPHEN: _SELF,
    },
)
"""Gold tags, and those that an encoder predicted in context, benefit from a wider window."""
SUPERVISED_CRF = replace(
    WIDE_CRF,
    epochs=3,
    learning_rate=0.25,
    margin=2.0,
    rare_word_dropout=1.0,
    word_dropout=0.03,
    temperature=1.0,
)
FINE_TUNING_CRF = replace(
    SUPERVISED_CRF, epochs=4, min_token_count=0, learning_rate=0.18, margin=3.0
)
