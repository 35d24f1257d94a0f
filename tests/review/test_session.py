import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import tagferry
from tagferry.errors import InputError, OutputError
from tagferry.formats.sheet import read_sheet
from tagferry.pipeline import build as pipeline
from tagferry.review.export import list_corpora
from tagferry.review.queries import Query
from tagferry.review.session import ReviewSession, get_tagged_corpus


def get_tags(session):
    return dict(session.list_annotations())


def find_token(session, word, occurrence=0):
    line = session.search_concordance(word).lines[occurrence]
    return Query.from_token(line.words, line.matches[0])


def test_a_round_is_learned_stored_and_not_asked_again(session, project):
    queries = session.select_queries(10)
    answered = next(query for query in queries if query.sentence is None)
    for query in queries:
        session.add_annotation(query, ["INTJ"] if query == answered else [])
    assert session.train().predict([[answered.word]]) == [["INTJ"]]
    assert tagferry.load(project / "tagger.model").predict([[answered.word]]) == [["INTJ"]]

    reopened = ReviewSession(project)
    assert get_tags(reopened) == dict.fromkeys(queries, ()) | {answered: ("INTJ",)}
    assert reopened.config == replace(session.config, jobs=None)
    for other in session, reopened:
        assert len(set(other.select_queries(10)) - set(queries)) == 10


def test_build_all_trains_on_the_annotations_but_not_on_the_audit(session, project, tmp_path):
    session.add_annotation(Query("la"), ["INTJ"])
    session.add_annotation(find_token(session, "el"), ["SYM", "X"])
    for query in session.select_audit_queries(5):
        session.add_annotation(query, ["PART"])
    (outcome,) = tagferry.build_all(project / "project.toml", tmp_path / "models", jobs=1)
    assert (outcome.summary["answers"], outcome.summary["gold_words"]) == (1, 1)
    with pytest.raises(InputError, match="cannot be one of its inputs"):
        ReviewSession(project, gold=[project / "audit.conllu"])


def test_data_in_memory_is_stored_in_a_project_that_can_be_moved(sides, project, tmp_path):
    english, spanish = (side[:40] for side in sides)
    options = {
        "pairs": [list(zip(english, spanish, strict=True))],
        "text": [[["La", "casa", "de", "Nueva York"]]],
        "gold": [[[("Yo", "pro"), ("canto", None), ("bajo", ["v", "prep"])]]],
        "dictionary": [{"casa": "n", "de": ["prep"]}],
        "tagset": {"n": "NOUN", "v": "VERB", "pro": "PRON", "prep": "ADP", "IDEO": None},
        "source_model": tagferry.load("en"),
        "seed": 3,
    }
    session = ReviewSession(project, **options, jobs=1)
    expected = tagferry.build(**options, jobs=1).predict_marginals([spanish[0].split()])[0]
    assert session.train().predict_marginals([spanish[0].split()])[0] == pytest.approx(expected)
    session.add_annotation(find_token(session, "nueva*"), ["ideo"])
    session.add_annotation(find_token(session, "casa"), ["n", "v"])
    moved = ReviewSession(project.rename(tmp_path / "moved"), jobs=1)
    assert (moved.tagset, moved.config.seed) == (session.tagset, 3)
    assert {q.word: tags for q, tags in moved.list_annotations()} == {
        "Nueva York": ("IDEO",),
        "casa": ("n", "v"),
    }


def test_invalid_arguments_are_refused_and_change_nothing(session, project, tmp_path):
    manifest = (project / "project.toml").read_text()
    with pytest.raises(InputError, match="Did you mean VERB"):
        session.add_annotation(Query("la"), ["VREB"])
    with pytest.raises(InputError, match="outside `sentence`"):
        Query("la", ["la"], 1)
    with pytest.raises(InputError, match="not a review project"):
        ReviewSession(tmp_path / "mistyped")
    with pytest.raises(InputError, match="does not take `output`"):
        ReviewSession(project, output="a.model")
    with pytest.raises(InputError, match="no such file"):
        ReviewSession(project, text=[tmp_path / "missing.txt"])
    (tmp_path / "tagger.model").write_text("the user's own")
    with pytest.raises(OutputError, match="would replace this file"):
        ReviewSession(tmp_path, text=[tmp_path / "news.txt"])
    with pytest.raises(OutputError):
        session.export_model(project / "audit.conllu")
    assert (session.list_annotations(), (project / "project.toml").read_text()) == ([], manifest)


@pytest.mark.parametrize("is_token", [False, True])
def test_revise_skip_remove_and_undo(session, project, is_token):
    query = find_token(session, "la") if is_token else Query("la")
    session.add_annotation(query, [])
    session.add_annotation(query, ["PRON"])
    session.add_annotation(query, ["DET", "PRON"])
    session.add_annotation(query, [])
    session.remove_annotation(query)
    assert get_tags(ReviewSession(project, jobs=1)) == {}
    for expected in ("DET", "PRON"), ("DET", "PRON"), ("PRON",), (), None:
        session.undo()
        assert get_tags(session).get(query) == expected
    with pytest.raises(InputError, match="no change to undo"):
        session.undo()


def test_an_undone_query_is_asked_again_after_training(session):
    (query,) = session.select_queries(1)
    session.add_annotation(query, [])
    session.add_annotation(Query("zzz"), ["X"])
    session.train()
    session.remove_annotation(query)
    assert query in session.select_queries(5)


def test_two_sessions_neither_lose_nor_revive_annotations(session, project):
    other = ReviewSession(project, jobs=1)
    queries = [Query(f"w{number}") for number in range(20)] + session.select_audit_queries(20)
    with ThreadPoolExecutor(4) as executor:
        sessions = [session, other] * 20
        list(executor.map(lambda s, query: s.add_annotation(query, ["X"]), sessions, queries))
    assert get_tags(session) == get_tags(other) == dict.fromkeys(queries, ("X",))

    change = session.add_annotation(queries[0], ["NOUN"])
    other.remove_annotation(queries[0])
    with pytest.raises(InputError, match="edited since"):
        session.undo(change)
    session.add_annotation(queries[1], ["VERB"])
    assert queries[0] not in get_tags(other)


def test_an_old_sheet_does_not_revive_a_removed_annotation(session, project, tmp_path):
    (sheet := tmp_path / "old.csv").write_text("word,answer\nla,PRON\nel,DET\n")
    assert len(ReviewSession(project, corrections=sheet, jobs=1).list_annotations()) == 2
    session.remove_annotation(Query("la"))
    assert get_tags(ReviewSession(project, corrections=sheet, jobs=1)) == {Query("el"): ("DET",)}


def test_a_failed_write_is_reported_and_forgotten(session, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OutputError, match="No space left"):
        patch.setattr("os.fsync", raise_disk_full)
        session.add_annotation(Query("la"), ["DET"])
    session.add_annotation(Query("el"), ["DET"])
    assert list(read_sheet(session.directory / "types.csv").to_masks()) == ["el"]


def test_a_killed_process_keeps_all_that_it_acknowledged(session, project):
    script = """
import itertools, pathlib, sys
from tagferry.core.tagset import UPOS
from tagferry.review.project.store import AnnotationStore
from tagferry.review.queries import Query
store = AnnotationStore(pathlib.Path(sys.argv[1]), UPOS)
for number in range(1000):
    store.write_mask(Query.from_token([f"w{number}"], 0) if number % 2 else Query(f"w{number}"), 1)
    print(f"w{number}", flush=True)
"""
    command = [sys.executable, "-c", script, project]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        acknowledged = [process.stdout.readline().strip() for _ in range(30)]
        process.kill()
        acknowledged += process.stdout.read().split()
    session.add_annotation(Query("la"), ["DET"])
    assert {*acknowledged, "la"} <= {query.word for query in get_tags(session)}


def test_annotations_follow_a_corrected_text(options, project, tmp_path):
    def open_session(*sentences):
        (tmp_path / "news.txt").write_text("\n".join(sentences), encoding="utf-8")
        return ReviewSession(project, **options)

    session = open_session("El zorro cojo salto sobre el perro.", "Nadie vio al búho azul.")
    for word, tag in ("cojo", "ADJ"), ("búho", "SYM"), ("zorro", "X"):
        session.add_annotation(find_token(session, word), [tag])
    session.add_annotation(replace(find_token(session, "salto"), is_audit=True), ["VERB"])
    session.remove_annotation(find_token(session, "zorro"))

    session = open_session("Y el zorro cojo saltó sobre el perro.")
    assert get_tags(session) == {
        find_token(session, "cojo"): ("ADJ",),
        find_token(session, "búho"): ("SYM",),
        replace(find_token(session, "saltó"), is_audit=True): ("VERB",),
    }
    assert find_token(session, "cojo").index == 3
    assert get_tagged_corpus(session).is_labeled.sum() == 2


def test_queries_are_selected_and_saved_during_training(session, monkeypatch):
    has_started, may_finish = threading.Event(), threading.Event()

    def train_slowly(*arguments, train=pipeline.train_tagger):
        has_started.set()
        assert may_finish.wait(60)
        return train(*arguments)

    session.add_annotation(session.select_queries(1)[0], ["X"])
    monkeypatch.setattr(pipeline, "train_tagger", train_slowly)
    with ThreadPoolExecutor() as executor:
        training = executor.submit(session.train)
        assert has_started.wait(60)
        session.add_annotation(session.select_queries(1)[0], ["X"])
        may_finish.set()
        training.result()
    assert session.needs_training


def test_concordance_search(session, sides):
    def search(pattern, **options):
        lines = session.search_concordance(pattern, limit=1000, **options).lines
        return {" ".join(line.words[index] for index in line.matches).lower() for line in lines}

    assert search("PERRO") == {"perro"}
    assert search("en la") <= {"en la", "en la en la"} and search("en la")
    assert all(match.endswith("mos") for match in search("*mos")) and len(search("*mos")) > 1
    assert search("perro", tag="ADP") == search("(") == search("*a*a*a*a*a*a*a*a*a*z") == set()
    total, (first,) = session.search_concordance(limit=1)
    assert (total, first.words[0], first.matches) == (180, sides[1][-60].split()[0], [])


def test_contradictions(example_options, project):
    session = ReviewSession(project, **example_options, jobs=1)
    lines = session.search_concordance("en la calle").lines
    first, second = (Query.from_token(line.words, line.matches[1]) for line in lines[:2])
    for query, tags in {
        Query("la"): ["DET"], Query("y"): ["VERB"], Query("zzz"): ["X"], Query("es"): ["VERB"],
        first: ["DET"], second: ["PRON"],
    }.items():  # fmt: skip
        session.add_annotation(query, tags)
    found = [(c.annotation.query, c.other and c.other.query) for c in session.find_contradictions()]
    assert found == [
        (second, Query("la")),
        (second, first),
        (Query("y"), None),
        (Query("zzz"), None),
    ]


def test_the_exported_corpus_has_the_annotated_tags(session, tmp_path):
    query = replace(find_token(session, "la"), is_audit=True)
    session.add_annotation(query, ["SYM"])
    path = session.export_corpus(tmp_path / "news.txt")
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines() if "\t" in line]
    assert path.name == "news.tagged.conllu"
    assert [(int(row[0]), row[1]) for row in rows if row[3] == "SYM"] == [
        (query.index + 1, query.word)
    ]


@pytest.mark.parametrize(
    ("option", "name", "content", "exported_name"),
    [
        ("text", "a.b.txt", "Vino Ana. Comió pan.\nAdiós.\n", "a.b.tagged.conllu"),
        ("text", "a.jsonl", '{"text": "Vino Ana. Comió pan."}\n', "a.tagged.jsonl"),
        ("pairs", "a.csv", "source,target\nAna came. She ate bread.,Vino Ana. Comió pan.\n",
         "a.tagged.conllu"),
    ],
)  # fmt: skip
def test_the_export_keeps_an_annotation_in_a_segment_of_two_sentences(
    options, project, tmp_path, option, name, content, exported_name
):
    (corpus := tmp_path / name).write_text(content, encoding="utf-8")
    session = ReviewSession(project, **options | {option: [corpus]})
    query = find_token(session, "comió pan")
    assert query.index == 3
    session.add_annotation(query, ["SYM"])
    session.add_annotation(Query("comió"), ["VERB"])
    exported = session.export_corpus(corpus)
    assert (exported.name, exported.read_text("utf-8").count("SYM")) == (exported_name, 1)


def test_an_interlinear_corpus_is_exported_in_its_own_format(examples, project, tmp_path):
    (directory := tmp_path / "texts").mkdir()
    shutil.copy(examples / "fox.flextext", directory)
    session = ReviewSession(project, interlinear=[directory], jobs=1)
    (corpus,) = list_corpora(session.config)
    (query,) = session.select_audit_queries(1)
    label = next(
        tag
        for tag in session.tagset.labels
        if tag != get_tagged_corpus(session).predict_label(query)
    )
    session.add_annotation(query, [label])
    exported = session.export_corpus(corpus)
    assert exported.name == "fox.tagged.flextext"
    before, after = (tagferry.build(interlinear=[path], jobs=1).info for path in (corpus, exported))
    assert after["summary"]["gold_words"] == before["summary"]["gold_words"] + 1
