"""The other taggers that speed is compared with.

spaCy's and UDPipe's have their default sizes but are barely trained, as only their speed counts.
"""

import os

lazy import spacy
lazy from rustling.perceptron_pos_tagger import AveragedPerceptron
lazy from spacy.tokens import Doc
lazy from spacy.training import Example
lazy from ufal import udpipe

_SENTENCE_COUNT = 500
os.environ["RAYON_NUM_THREADS"] = "1"  # rustling would otherwise use all cores.


def train_rustling(sentences, tags, path):
    tagger = AveragedPerceptron(random_seed=0)
    tagger.fit(sentences, tags)
    tagger.save(path)
    return tagger


def load_rustling(path):
    tagger = AveragedPerceptron()
    tagger.load(path)
    return tagger


def train_spacy(sentences, tags, path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("tagger")
    examples = [
        Example(Doc(nlp.vocab, words), Doc(nlp.vocab, words, tags=labels))
        for words, labels in zip(sentences[:_SENTENCE_COUNT], tags, strict=False)
    ]
    nlp.update(examples[:100], sgd=nlp.initialize(lambda: examples))
    nlp.to_disk(path)


def load_spacy(path):
    return spacy.load(path)


def create_spacy_component(model):
    nlp = spacy.blank("xx")
    nlp.add_pipe("tagferry", config={"model": str(model)})
    return nlp


def predict_with_spacy(nlp, sentences):
    for _ in nlp.pipe(Doc(nlp.vocab, words) for words in sentences):
        pass


def create_udpipe_sentence(words, tags=()):
    sentence = udpipe.Sentence()
    for word in words:
        sentence.addWord(word)
    for number, tag in enumerate(tags, 1):
        sentence.words[number].upostag = tag
    return sentence


def train_udpipe(sentences, tags, path):
    examples = udpipe.Sentences()
    for words, labels in zip(sentences[:_SENTENCE_COUNT], tags, strict=False):
        examples.append(create_udpipe_sentence(words, labels))
    options = "iterations=1;use_lemma=0;provide_lemma=0;use_xpostag=0;use_feats=0"
    arguments = examples, udpipe.Sentences(), "none", options, "none", udpipe.ProcessingError()
    path.write_bytes(udpipe.Trainer.train("morphodita_parsito", *arguments))


def load_udpipe(path):
    return udpipe.Model.load(str(path))


def predict_with_udpipe(model, sentences):
    for words in sentences:
        model.tag(create_udpipe_sentence(words), udpipe.Model.DEFAULT)
