import json
import re
from dataclasses import fields
from types import SimpleNamespace

import pytest

import tagferry
from tagferry.cli.messages import rewrite_parameters
from tagferry.pipeline.config import BuildConfig


def test_build_shows_progress_and_a_summary(run, inputs, tmp_path, example_tagger):
    status, out, err = run("build", *inputs, "-o", tmp_path / "es.model")
    assert (status, out) == (0, "")
    assert "Training\n" in err
    assert re.search(f"Pairs used +{example_tagger.info['summary']['pairs_used']}\n", err)
    assert tagferry.load(tmp_path / "es.model").info == example_tagger.info


def test_build_can_be_quiet_and_report_in_json(run, inputs, tmp_path):
    options = "--json", "--quiet", "--credit", "© Ɓ", "-o", tmp_path / "es.model"
    status, out, err = run("build", *inputs, *options)
    assert (status, err) == (0, "")
    assert json.loads(out)["credits"] == ["© Ɓ"]


def test_options_reach_the_library_as_they_were_typed(run, monkeypatch):
    seen = {}
    built = SimpleNamespace(info={"summary": {}, "credits": []})
    monkeypatch.setattr(tagferry, "build", lambda **options: seen.update(options) or built)
    line = (
        "build --bitext a - --bitext c d --source-model en --source-model ./en --text [1].txt "
        "--letters -' --source-side 2 --method paper --model hmm --seed 3 --jobs 2 -o - "
        "--encoding a=cp1252 --encoding c=koi8-r --tier word=w --tier gloss=g"
    )
    assert run(*line.split()).status == 0
    assert seen == {
        "bitext": [("a", "-"), ("c", "d")],
        "source_model": ["en", "./en"],
        "text": ["[1].txt"],
        "letters": "-'",
        "source_side": "2",
        "method": "paper",
        "model": "hmm",
        "seed": 3,
        "jobs": 2,
        "output": "-",
        "encoding": {"a": "cp1252", "c": "koi8-r"},
        "tiers": {"word": "w", "gloss": "g"},
    }


@pytest.mark.parametrize(
    "name", sorted({field.name for field in fields(BuildConfig)} - {"hyperparameters", "network"})
)
def test_every_parameter_of_build_is_an_option(run, name):
    assert f"{rewrite_parameters(f'`{name}`')} " in run("build", "--help").out


def test_bad_input_ends_in_one_message_and_no_model(run, examples, tmp_path):
    sides = examples / "en.txt", examples / "new.txt"
    status, out, err = run("-q", "build", "--bitext", *sides, "-o", tmp_path / "es.model")
    assert re.fullmatch(r"error: .*en\.txt has 393 lines but .*new\.txt has 5,.*", status)
    assert (out, err, list(tmp_path.iterdir())) == ("", "", [])


def test_two_results_do_not_share_standard_output(run, inputs):
    assert "mixed on standard output" in run("constrain", *inputs, "--json", "-o", "-").status


def test_constrain_writes_only_conllu_to_a_pipe(run, inputs):
    status, out, err = run("constrain", *inputs, "-o", "-")
    assert status == 0
    assert "Pairs used" in err
    assert "Allowed=" in out
    assert all(line.count("\t") == 9 for line in out.splitlines() if line[:1] not in ("", "#"))


def test_evaluate_prints_users_words_as_they_are(run, tmp_path):
    gold = tmp_path / "gold.tsv"
    gold.write_text("the\tDET\n[/b]\tAUX\n\nthe\tDET\n:smile:\tCCONJ\n", encoding="utf-8")
    out = run("evaluate", "en", gold).out
    assert re.search(r"Accuracy, 17 tags +50.00% \(50.00% to 50.00%\)", out)
    assert re.search(r"AUX +\w+ +1 +\[/b\]\n", out)
    assert re.search(r"CCONJ +\w+ +1 +:smile:\n", out)
    scores = json.loads(run("evaluate", "en", gold, "--json", "--seed", "4").out)
    assert (scores["accuracy"]["value"], scores["settings"]["seed"]) == (0.5, 4)


def test_info_says_what_a_model_holds(run, example_tagger, tmp_path):
    example_tagger.save(model := tmp_path / "es.model")
    out = run("info", model).out
    assert re.search("Method +default\n", out)
    assert "holds the vocabulary" in out
    assert "no sentence and no file path" in out
    assert json.loads(run("info", model, "--json").out)["inputs"] == example_tagger.info["inputs"]


def test_build_all_prints_one_table_and_fails_at_the_end(run, examples, tmp_path):
    sides = json.dumps([str(examples / "en.txt"), str(examples / "es.txt")])
    manifest = tmp_path / "all.toml"
    manifest.write_text(f'[xx]\ngold = "gone"\n[es]\nbitext = [{sides}]\n', encoding="utf-8")
    status, out, err = run("build-all", manifest, "-o", tmp_path, "--jobs", 1, "--seed", 7)
    assert re.fullmatch(r"error: 1 of 2 languages failed.\nxx: .*gone: .*", status)
    assert [line.split()[:2] for line in out.splitlines()[1:]] == [
        ["xx", "failed"],
        ["es", "built"],
    ]
    assert "es: built (2 of 2)" in err
    assert "Training" not in err
    assert tagferry.load(tmp_path / "es.model").info["settings"]["seed"] == 7


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Give `source_side`.", "Give --source-side."),
        ('Add `method="paper"` or `keep_tags=True`.', "Add --method paper or --keep-tags."),
        ('`encoding={"my list.tsv": "cp1252"}`', "--encoding 'my list.tsv=cp1252'"),
        ('`columns={"word": 2, "tag": 3}`', "--column word=2 --column tag=3"),
        ("Use `predict`, not 'text'.", "Use `predict`, not 'text'."),
    ],
)
def test_messages_name_options_in_place_of_parameters(message, expected):
    assert rewrite_parameters(message) == expected


def test_library_error_names_parameter_and_command_names_option(run, inputs, example_options):
    with pytest.raises(tagferry.InputError, match='`method="paper"`'):
        tagferry.build(**example_options, model="hmm")
    assert "--method paper" in run("build", *inputs, "--model", "hmm", "-o", "-").status


def test_evaluate_on_training_data_is_not_called_accuracy(run, tmp_path):
    gold, model = tmp_path / "gold.tsv", tmp_path / "gold.model"
    gold.write_text("el\tDET\ngato\tNOUN\n\nla\tDET\ncasa\tNOUN\n", encoding="utf-8")
    assert (
        "Cross validation" in run("build", "--gold", gold, "--cross-validate", 2, "-o", model).err
    )
    _, out, err = run("evaluate", model, gold)
    assert "Fit to the training data" in out and "Accuracy" not in out
    assert "trained on this gold" in err and "--cross-validate 5" in err
    assert "Cross-validation on the gold" in run("info", model, "--card").out
