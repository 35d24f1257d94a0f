"""`tagferry evaluate`."""

from dataclasses import asdict, astuple
from typing import Any

import tagferry
from tagferry.cli.options import File, Json, add_build_options
from tagferry.cli.printing import format_cell, print_json, print_table


@add_build_options(["encoding", "tag_map", "columns", "tiers"])
def evaluate(
    model: File, gold: File, /, *, json: Json = False, seed: int = 0, **options: Any
) -> None:
    """Score a tagger against gold tags.

    Args:
        model: A model file, or the code of a packaged model, such as `en`.
        gold: CoNLL-U or two columns. Words without a single tag are not scored.
        seed: The seed of the bootstrap.
    """
    scores = tagferry.evaluate(model, gold, seed=seed, **options)
    if json:
        print_json(asdict(scores))
        return
    print_table(_format_overview(scores))
    print()
    print_table(
        [(tag, *astuple(score)) for tag, score in scores.tags.items()],
        header=("Tag", "Gold", "Predicted", "Precision", "Recall"),
    )
    if scores.confusions:
        print()
        print_table(
            [(c.gold, c.predicted, c.count, " ".join(c.examples)) for c in scores.confusions],
            header=("Gold", "Predicted", "Errors", "Examples"),
        )


def _format_overview(scores: tagferry.Evaluation) -> list[tuple[str, str]]:
    settings = scores.settings
    measure = "Fit to the training data" if scores.is_training_data else "Accuracy"
    estimates = {
        f"{measure}, {settings['tag_count']} tags": scores.accuracy,
        f"{measure}, 12 coarse tags": scores.coarse_accuracy,
    }
    subsets = {
        "Known words": scores.known,
        "Out-of-vocabulary words": scores.unknown,
        "Most confident half": scores.confident_half,
    }
    return [
        *((name, f"{e.value:.2%} ({e.low:.2%} to {e.high:.2%})") for name, e in estimates.items()),
        *((name, f"{format_cell(s.accuracy)} of {s.words:,}") for name, s in subsets.items()),
        ("Calibration error", f"{scores.calibration_error:.1%}"),
        ("Words", f"{scores.words:,} scored, {scores.unscored:,} not"),
        (
            "Intervals",
            f"{settings['confidence_level']:.0%}, from {settings['resamples']:,} resamples of "
            f"{scores.sentences:,} sentences, seed {settings['seed']}",
        ),
        ("Settings", f"tagferry {settings['tagferry']}, method {settings['model']['method']}"),
    ]
