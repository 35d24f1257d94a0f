"""Accuracy with no labels, on the suite's dev sets.

    python benchmarks/accuracy.py TABLE ../shared/data/suite.toml

languages   the paper's method and the default, with calibration error, for each language
ablation    the default with one component removed at a time (nt, field and african)
glosses     the field corpora with and without their glosses and their other translations
teacher     the default with and without `teacher`
dictionary  the default with and without the dictionary, as the mean of three seeds
family      the paper's family of models, on 17 and on 12 tags (paper8)
curve       by the amount of Bible text, with no dictionary (paper8 languages with a `bible` file)
sources     one source language against four (languages with a `bible` file)

In `languages` and `ablation`, the field corpora have their English translations and no glosses.
"""

from dataclasses import replace
from functools import partial
from itertools import product
from statistics import mean

from suite import (
    NEW_TESTAMENT_VERSE_COUNT,
    create_parser,
    map_languages,
    print_by_language,
    print_by_setting,
    read_suite,
)

import tagferry
from tagferry.models.templates import Attribute
from tagferry.pipeline.alignment import align_bitexts
from tagferry.pipeline.build import PreparedBuild, read_inputs
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.training_data import prepare_training_data
from tagferry.supervision.annotations import Annotations
from tagferry.supervision.hyperparameters import Hyperparameters

TEACHER = "FacebookAI/xlm-roberta-base"
OTHER_SOURCES = ["fr", "de", "fi", "cs"]
RELATIVES = [{"fr", "es", "it", "pt"}, {"de", "nl", "af", "da", "sv"}, {"cs", "sl", "ru", "bg"}]
WITHOUT_GLOSSES = Hyperparameters(gloss_weight=0)


def create_builder(language):
    """Read and align a language once, and return a function that builds with other options."""
    config = BuildConfig(**language.get_options(hyperparameters=WITHOUT_GLOSSES))
    inputs = read_inputs(config)
    aligned = align_bitexts(config, inputs)

    def build_tagger(**options):
        changed = replace(config, **options)
        data = prepare_training_data(changed, inputs, aligned)
        return PreparedBuild(changed, inputs, aligned, data).train(Annotations())

    return build_tagger


def measure_methods(language):
    build_tagger = create_builder(language)
    result = tagferry.evaluate(build_tagger(), language.dev)
    return {
        "Paper's method": language.measure_accuracy(build_tagger(method="paper")),
        "Default": 100 * result.accuracy.value,
        "Default, 12 tags": 100 * result.coarse_accuracy.value,
        "Most confident half": 100 * result.confident_half.accuracy,
        "Calibration error": 100 * result.calibration_error,
    }


def measure_ablations(language):
    def remove_attributes(*attributes):
        templates = WITHOUT_GLOSSES.crf.templates
        kept = {name: slots for name, slots in templates.items() if name not in attributes}
        return {"crf": replace(WITHOUT_GLOSSES.crf, templates=frozendict(kept))}

    ablations = {
        "The default": {},
        "No context network": {"context_weight": 0},
        "No token evidence": {"token_evidence_weight": 0},
        "No instance weighting": {"instance_weighting": False},
        "No cluster features": remove_attributes(Attribute.CLUSTER, Attribute.COARSE_CLUSTER),
        "No dictionary features": remove_attributes(Attribute.ENTRY, Attribute.CAPITALIZED_ENTRY),
    }
    build_tagger = create_builder(language)
    return {
        name: language.measure_accuracy(
            build_tagger(hyperparameters=replace(WITHOUT_GLOSSES, **changes))
        )
        for name, changes in ablations.items()
    }


def measure_glosses(language):
    [(english, corpus)] = language.bitext
    translations = sorted(english.parent.glob("*.txt.gz"))
    tagger = language.build(bitext=[(source, corpus) for source in translations])
    result = tagferry.evaluate(tagger, language.dev)
    return {
        "English": language.score_build(hyperparameters=WITHOUT_GLOSSES),
        "English and glosses": language.score_build(),
        "All translations and glosses": 100 * result.accuracy.value,
        "Its calibration error": 100 * result.calibration_error,
    }


def measure_teacher(language):
    build_tagger = create_builder(language)
    return {
        "Default": language.measure_accuracy(build_tagger()),
        "With the teacher": language.measure_accuracy(build_tagger(teacher=TEACHER)),
    }


def measure_dictionary(language):
    without = mean(language.score_build(dictionary=[], seed=seed) for seed in range(3))
    given = mean(language.score_build(seed=seed) for seed in range(3))
    return {"Without": without, "With": given, "Gain": given - without}


def measure_model_family(language):
    kinds = ["given", "projected", "union"]
    variants = [("token", "given"), *product(["type", "coupled"], kinds)]
    build_tagger, scores = create_builder(language), {}
    for model, (constraints, kind) in product(["crf", "hmm"], variants):
        options = {"model": model, "constraints": constraints, "type_dictionary": kind}
        result = tagferry.evaluate(build_tagger(method="paper", **options), language.dev)
        name = f"{model} {constraints} {'none' if constraints == 'token' else kind}"
        scores[f"{name}, 17 tags"] = 100 * result.accuracy.value
        scores[f"{name}, 12 tags"] = 100 * result.coarse_accuracy.value
    return scores


def measure_learning_curve(language):
    start = -NEW_TESTAMENT_VERSE_COUNT
    testament = language.slice_bitext(slice(start, None))
    sizes = {
        "1,000 verses": language.slice_bitext(slice(start, start + 1000)),
        "New Testament": testament,
        "Whole Bible": language.bitext[:1],
    }
    scores = {
        f"{size}, {method}": language.score_build(bitext=bitext, dictionary=[], method=method)
        for (size, bitext), method in product(sizes.items(), ["paper", "default"])
    }
    news = [target for _, target in language.bitext[1:]]
    return scores | {
        "New Testament and raw text": language.score_build(
            bitext=testament, dictionary=[], text=news
        ),
        "New Testament and dictionary": language.score_build(bitext=testament),
    }


def measure_sources(suite, language):
    """The other sources' taggers learn from their own dev gold, and are no close relatives."""
    relatives = next((names for names in RELATIVES if language.name in names), {language.name})
    others = [one for one in read_suite(suite, OTHER_SOURCES) if one.name not in relatives][:3]
    english, target = language.bitext[0]
    taggers = [
        tagferry.build(gold=[one.dev], text=[one.bitext[0][1]], dictionary=one.dictionary, jobs=1)
        for one in others
    ]
    bitexts = [(english, target), *((one.bitext[0][1], target) for one in others)]
    return {
        "English": language.score_build(bitext=bitexts[:1], dictionary=[]),
        "Four sources": language.score_build(
            bitext=bitexts, source_model=["en", *taggers], dictionary=[]
        ),
    }


def has_bible(language):
    return language.bitext[0][0].parent.name == "bible"


def match_groups(*groups):
    return lambda language: language.group in groups


def main():
    is_paper8 = match_groups("paper8")
    tables = {
        "languages": (measure_methods, print_by_language, bool),
        "ablation": (measure_ablations, print_by_setting, match_groups("nt", "field", "african")),
        "glosses": (measure_glosses, print_by_language, match_groups("field")),
        "teacher": (measure_teacher, print_by_language, bool),
        "dictionary": (measure_dictionary, print_by_language, lambda one: one.dictionary),
        "family": (measure_model_family, print_by_setting, is_paper8),
        "curve": (
            measure_learning_curve,
            print_by_setting,
            lambda one: is_paper8(one) and has_bible(one),
        ),
        "sources": (measure_sources, print_by_language, has_bible),
    }
    arguments = create_parser(__doc__, tables=tables).parse_args()
    measure, print_scores, is_included = tables[arguments.table]
    if measure is measure_sources:
        measure = partial(measure_sources, arguments.suite)
    languages = list(filter(is_included, read_suite(arguments.suite, arguments.only)))
    print_scores(languages, map_languages(measure, languages, arguments.jobs))


if __name__ == "__main__":
    main()
