"""Every hyperparameter of a build."""

from dataclasses import dataclass

from tagferry.models.hyperparameters import (
    ANNOTATED_CRF,
    FINE_TUNING_CRF,
    PAPER_CRF,
    PROJECTED_CRF,
    SUPERVISED_CRF,
    WIDE_CRF,
    CrfHyperparameters,
)


@dataclass(frozen=True, kw_only=True)
class Hyperparameters:
    """How a build weighs its evidence and trains its model."""

    crf: CrfHyperparameters = PROJECTED_CRF
    """The CRF of the default method."""
    annotated_crf: CrfHyperparameters = ANNOTATED_CRF
    """The same once there are annotations, or a few gold tags."""
    wide_crf: CrfHyperparameters = WIDE_CRF
    """The same where a teacher or at least 500 labeled tokens contribute."""
    fine_tuning_crf: CrfHyperparameters = FINE_TUNING_CRF
    """The last phase of training, on the labeled tokens alone. Its templates are not used."""
    supervised_crf: CrfHyperparameters = SUPERVISED_CRF
    """The CRF where gold is the only source of tags."""
    paper_crf: CrfHyperparameters = PAPER_CRF
    """The CRF of the paper's method, whose templates the HMM uses too."""

    max_aligned_token_count: int = 6_000_000
    """The most target tokens of bitext to use. Beyond it, pairs of frequent words are left out."""
    spelling_adaptation: bool = True
    """Whether to rewrite bitexts and dictionaries in the orthography of the user's corpus."""
    token_evidence_weight: float = 1.0
    """The factor on each token's own projected tags. With 0, only type evidence counts."""
    context_weight: float = 1.0
    """The exponent of the context scorer's corrections. With 0, it is not run."""
    gloss_weight: float = 2.0
    """The exponent of the probabilities that a gloss gives. With 0, glosses are ignored."""
    gold_weight: float = 3.0
    """The weight of a sentence that has a labeled token, in training the gloss model."""
    user_text_weight: float = 4.0
    """The factor on the instance weights of the user's own text."""
    sharpening: float = 2.0
    """The exponent of the tag weights in the user's untranslated text, if there are no labels."""
    instance_weighting: bool = True
    """Whether a sentence's weight depends on its alignment quality and lexical diversity."""
