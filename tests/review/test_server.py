import re
import signal
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
import requests

from tagferry.errors import OutputError
from tagferry.formats.sheet import read_sheet
from tagferry.review.server import views
from tagferry.review.server.app import serve


@pytest.fixture
def client():
    with requests.Session() as client:
        client.trust_env = False  # No proxy.
        yield client


def wait_for_status(client, url, predicate):
    for _ in range(1200):
        if predicate(status := client.get(f"{url}api/status").json()):
            return status
        time.sleep(0.1)
    pytest.fail(f"timed out with the status {status}")


def test_requests_need_the_token_the_host_and_the_origin(start_server, client, project):
    url = start_server()
    origin, port = f"http://{urlsplit(url).netloc}", urlsplit(url).port
    page = client.get(url)
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert client.get(url, headers={"Host": f"localhost:{port}"}).ok
    for path in "/", "/api/status", "/app/main.js", f"{urlsplit(url).path[:-2]}/api/status":
        assert client.get(origin + path).status_code == 403
    for headers in {"Host": f"example.test:{port}"}, {"Origin": "null"}, {"Origin": f"{origin}0"}:
        assert client.put(f"{url}api/uploads/a.txt", b"a", headers=headers).status_code == 403
    assert list(project.iterdir()) == []
    assert client.put(f"{url}api/uploads/a.txt", b"a", headers={"Origin": origin}).ok


def test_only_the_projects_own_files_are_read_and_written(start_server, client, project, tmp_path):
    url = start_server()
    (outside := tmp_path / "outside.txt").write_text("private")
    for name in "..%2F..%2Foutside.txt", "..%5C..%5Coutside.txt", ".hidden", "a%00b", "c:x":
        assert not client.put(f"{url}api/uploads/{name}", b"a").ok
        assert not client.delete(f"{url}api/uploads/{name}").ok
        assert client.get(f"{url}api/exports/{name}").status_code == 404
    assert client.get(f"{url}app/..%2F..%2Fsession.py").status_code == 404
    for name in str(outside), "../../outside.txt":
        assert client.post(f"{url}api/build", json=[{"name": name}]).status_code == 400
    assert (outside.read_text(), list(project.rglob("*.txt"))) == ("private", [])


def test_an_upload_past_the_limit_leaves_no_file(start_server, client, project, monkeypatch):
    monkeypatch.setattr(views, "MAX_UPLOAD_SIZE", 10)
    url = start_server()
    for body in b"a" * 11, iter([b"a" * 6] * 2):
        response = client.put(f"{url}api/uploads/a.txt", body)
        assert (response.status_code, "limit" in response.json()["error"]) == (413, True)
    assert list((project / "inputs").iterdir()) == []


def test_uploads_get_roles_and_never_replace_each_other(start_server, client, examples):
    url = start_server()
    files = [
        *((name, (examples / name).read_bytes()) for name in ("es.txt", "en.txt", "es.tsv")),
        ("fox.flextext", (examples / "fox.flextext").read_bytes()),
        ("es.txt", (examples / "new.txt").read_bytes()),
        ("en.txt", (examples / "en.txt").read_bytes()),
        ("pairs.csv", b"English,Spanish\nThe dog runs.,El perro corre.\nI eat.,Yo como.\n"),
        ("tags.csv", b"label,upos\nn,NOUN\nv,VERB\n"),
        ("old.txt", "El niño come.\n".encode("cp1252")),
    ]
    for name, content in files:
        client.put(f"{url}api/uploads/{name}", content).raise_for_status()
    previews = {p["upload"]["name"]: p for p in client.post(f"{url}api/previews", json=[]).json()}
    assert {name: preview["upload"]["role"] for name, preview in previews.items()} == {
        "en.txt": "source", "es.txt": "target", "es-2.txt": "text", "es.tsv": "dictionary",
        "fox.flextext": "interlinear", "pairs.csv": "pairs", "tags.csv": "tagset",
        "old.txt": "text",
    }  # fmt: skip
    assert "'The dog runs.' → 'El perro corre.'" in previews["pairs.csv"]["summary"]
    assert [name for name, preview in previews.items() if preview["error"]] == ["old.txt"]
    chosen = [{"name": "old.txt", "encoding": "cp1252"}]
    summaries = [p["summary"] for p in client.post(f"{url}api/previews", json=chosen).json()]
    assert any("El niño come." in summary for summary in summaries)


def test_files_are_added_to_a_project_that_keeps_its_annotations(start_server, client, options):
    url = start_server(**options)
    client.put(f"{url}api/annotations", json={"query": {"word": "niño"}, "tags": ["X"]})
    client.put(f"{url}api/uploads/old.csv", "a;b\nNOUN;niña\n".encode("cp1252"))
    upload = {"name": "old.csv", "role": "dictionary"}
    client.post(f"{url}api/build", json=[upload]).raise_for_status()
    assert "old.csv" in wait_for_status(client, url, lambda status: status["error"])["error"]

    upload |= {"encoding": "cp1252", "columns": "word=b, tag=a"}
    client.post(f"{url}api/build", json=[upload]).raise_for_status()
    status = wait_for_status(client, url, lambda status: not status["isBuilding"])
    assert (status["error"], status["project"]["typeCount"]) == (None, 1)
    assert client.post(f"{url}api/previews", json=[]).json() == []
    inputs = client.get(f"{start_server(jobs=1)}api/overview").json()["overview"]["inputs"]
    assert len(inputs) == 3 and "'niña' NOUN" in inputs[1]


def test_a_second_server_learns_the_annotations_of_the_first(start_server, client, options):
    first, second = start_server(**options), start_server(jobs=1)
    client.put(f"{first}api/annotations", json={"query": {"word": "la"}, "tags": ["INTJ"]})
    wait_for_status(client, second, lambda status: not status["project"]["isTraining"])
    question = client.post(f"{second}api/question", json={"word": "la"}).json()
    assert question["annotation"] == question["suggestion"] == ["INTJ"]


def test_an_audit_question_holds_no_prediction(start_server, client, options):
    url = start_server(**options | {"text": []})
    question = client.get(f"{url}api/audit-question").json()
    assert (question["suggestion"], question["profile"]) == ([], None)
    assert not any(
        token["tags"] or token["isUncertain"] for token in question["sentence"]["tokens"]
    )
    assert question["sentence"]["translation"][1:] == ["", ""]


def test_malformed_requests_get_a_message(start_server, client, options):
    url = start_server(**options)
    for response in (
        client.put(f"{url}api/annotations", b"{"),
        client.put(f"{url}api/annotations", json={"query": {"word": 1}, "tags": []}),
        client.put(f"{url}api/annotations", json={"query": {"word": "la"}, "tags": ["VREB"]}),
        client.post(f"{url}api/question", json={"word": "la", "sentence": ["el"], "index": 0}),
        client.post(f"{url}api/changes/7/undo"),
        client.post(f"{url}api/exports/corpora/7"),
        client.get(f"{url}api/sentences?offset=-1"),
        client.get(f"{url}api/sentences?limit=many"),
    ):
        assert response.status_code == 400 and response.json()["error"]


def test_a_port_in_use_is_refused_before_the_build(project, options):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        pytest.raises(OutputError, match="port"),
    ):
        serve(project, options, listener.getsockname()[1], print)
    assert not project.exists()


def test_the_command_serves_a_recorded_project_until_it_is_interrupted(session, client, project):
    command = [sys.executable, "-m", "tagferry", "review", project, "--no-browser", "--jobs", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\S+", process.stdout.readline())[0]
            annotation = {"query": {"word": "la"}, "tags": ["DET"]}
            client.put(f"{url}api/annotations", json=annotation).raise_for_status()
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert list(read_sheet(project / "types.csv").to_masks()) == ["la"]
