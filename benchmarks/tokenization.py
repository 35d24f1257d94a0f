"""Word F1 and sentence F1 from raw text, beside UDPipe's tokenizer trained on the same sample.

    python benchmarks/tokenization.py ../shared/data/suite.toml [--udpipe-epochs N]

The sample is the first 5,000 words of `dev`, without tags, and the rest of `dev` is scored.
tagferry also sees the raw target side of the bitext, as in a build; UDPipe cannot use raw text.

For word F1 each sentence's text is tokenized alone. A word is correct if a gold word with the same
form lines up with it, so a multiword token left whole (`das` for `de as`) misses two words. For
sentence F1 the texts are joined into paragraphs of 20, and a sentence is correct if both of its
ends are.
"""

from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate, batched, pairwise
from tempfile import NamedTemporaryFile

from suite import create_parser, map_languages, print_by_language, read_suite
lazy from ufal import udpipe

from tagferry.formats.corpora.conllu import build_text, read_sentences
from tagferry.formats.files import read_lines
from tagferry.tokenization.rules import TokenizerRules
from tagferry.tokenization.sample import Sample
from tagferry.tokenization.tokenizer import Tokenizer
from tagferry.tokenization.training import train_tokenizer_rules

LANGUAGES = ("de", "el", "es", "fr", "it", "pt", "wo", "ja", "zh")
SAMPLE_WORD_COUNT = 5000
PARAGRAPH_LENGTH = 20


class TagferryTokenizer:
    def __init__(self, raw_segments, sentences=()):
        text = build_text(sentences, "sample")
        samples = [Sample(text.to_corpus(), text.segments)]
        self.tokenizer = Tokenizer(train_tokenizer_rules(TokenizerRules(), raw_segments, samples))

    def split_words(self, texts):
        return self.tokenizer.tokenize_segments(texts).to_sentences()

    def split_sentences(self, text):
        words, (starts, ends) = self.tokenizer.tokenize_text(text)
        return [text[starts[first] : ends[limit - 1]] for first, limit in pairwise(words.offsets)]


class UDPipeTokenizer:
    def __init__(self, conllu, epochs):
        sentences = udpipe.Sentences(self.read(udpipe.InputFormat.newConlluInputFormat(), conllu))
        options, error = f"epochs={epochs}", udpipe.ProcessingError()
        data = udpipe.Trainer.train(
            "morphodita_parsito", sentences, udpipe.Sentences(), options, "none", "none", error
        )
        if error.occurred():
            raise RuntimeError(error.message)
        with NamedTemporaryFile() as file:
            file.write(data)
            file.flush()
            self.model = udpipe.Model.load(file.name)

    def read(self, reader, text):
        reader.setText(text)
        sentences = []
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.append(sentence)
        return sentences

    def split_words(self, texts):
        reader = self.model.newTokenizer("presegmented")
        return [
            [word.form for sentence in self.read(reader, text) for word in sentence.words[1:]]
            for text in texts
        ]

    def split_sentences(self, text):
        return [sentence.getText() for sentence in self.read(self.model.newTokenizer(""), text)]


def compute_word_f1(tokenizer, sentences):
    correct_count = total_count = 0
    predictions = tokenizer.split_words([sentence.text for sentence in sentences])
    for sentence, words in zip(sentences, predictions, strict=True):
        matcher = SequenceMatcher(None, sentence.words, words, autojunk=False)
        correct_count += sum(block.size for block in matcher.get_matching_blocks())
        total_count += len(sentence.words) + len(words)
    return 200 * correct_count / total_count


def find_spans(texts):
    """Return the span of each sentence, in characters other than white space."""
    return set(pairwise(accumulate((len("".join(text.split())) for text in texts), initial=0)))


def compute_sentence_f1(tokenizer, sentences):
    correct_count = total_count = 0
    for paragraph in batched(sentences, PARAGRAPH_LENGTH, strict=False):
        separators = ["" if "SpaceAfter=No" in one.misc[-1] else " " for one in paragraph]
        texts = [one.text + separator for one, separator in zip(paragraph, separators, strict=True)]
        expected, actual = find_spans(texts), find_spans(tokenizer.split_sentences("".join(texts)))
        correct_count += len(expected & actual)
        total_count += len(expected) + len(actual)
    return 200 * correct_count / total_count


def measure_language(language, udpipe_epochs):
    lines = read_lines(language.dev)
    sentences = list(read_sentences(lines, str(language.dev)))
    word_counts = accumulate(len(sentence.words) for sentence in sentences)
    sample_size = 1 + sum(count < SAMPLE_WORD_COUNT for count in word_counts)
    sample, test = sentences[:sample_size], sentences[sample_size:]
    raw_segments = [line for _, target in language.bitext for line in read_lines(target)]
    tokenizers = {
        "no sample": TagferryTokenizer(raw_segments),
        "sample": TagferryTokenizer(raw_segments, sample),
    }
    if udpipe_epochs:
        conllu = "\n".join([*lines[: sample[-1].lines[-1]], "", ""])
        tokenizers["UDPipe"] = UDPipeTokenizer(conllu, udpipe_epochs)
    return {
        f"{metric}, {name}": compute_f1(tokenizer, test)
        for metric, compute_f1 in (
            ("Word F1", compute_word_f1),
            ("Sentence F1", compute_sentence_f1),
        )
        for name, tokenizer in tokenizers.items()
    }


def main():
    parser = create_parser(__doc__)
    parser.add_argument("--udpipe-epochs", type=int, default=100, help="its default; 0 skips it")
    parser.set_defaults(only=LANGUAGES)
    arguments = parser.parse_args()
    languages = read_suite(arguments.suite, arguments.only)
    measure = partial(measure_language, udpipe_epochs=arguments.udpipe_epochs)
    print_by_language(languages, map_languages(measure, languages, arguments.jobs))


if __name__ == "__main__":
    main()
