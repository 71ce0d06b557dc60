"""Who may use the server, and what survives it."""

import json
import random
import socket
import threading
import uuid
from pathlib import Path

import pytest
import requests

from deeplo.store.project import Project
from deeplo.web.server import Server
from labelling_page import CLASSES, TOKEN, write_texts


@pytest.mark.parametrize(
    ("keys", "path", "headers", "status"),
    [
        ((), f"/{TOKEN}/api/add", {}, 200),
        ((), f"/{TOKEN}/api/add", {"Host": "127.0.0.1:80", "Origin": "http://127.0.0.1"}, 200),
        ((), "/api/add", {}, 403),
        ((), f"/{TOKEN[:-1]}/api/add", {}, 403),
        ((), "/ŋ/api/add", {}, 403),
        ((), f"/{TOKEN}/api/add", {"Origin": "http://elsewhere.test"}, 403),
        ((), f"/{TOKEN}/api/add", {"Origin": "http://localhost:81"}, 403),
        ((), f"/{TOKEN}/api/add", {"Origin": "null"}, 403),
        ((), f"/{TOKEN}/api/add", {"Host": "elsewhere.test", "Origin": "http://elsewhere.test"}, 403),
        ((), f"/{TOKEN}/api/add", {"Host": "192.0.2.1"}, 403),
        (("host=0.0.0.0",), f"/{TOKEN}/api/add", {"Host": "192.0.2.1:8765"}, 200),
        (("host=0.0.0.0",), f"/{TOKEN}/api/add", {"Host": "elsewhere.test"}, 403),
        (("host=0.0.0.0",), "/api/add", {"Host": "192.0.2.1:8765"}, 403),
    ],
)
def test_only_the_page_itself_is_served(label, keys, path, headers, status):
    """Flask's test client calls the application directly, so the names here are never looked up or contacted."""
    write_texts(4, 4)
    running, body = label(*CLASSES, *keys), {"annotator": "A", "name": "new", "request": "1"}
    assert running.app.test_client().post(path, json=body, headers=headers).status_code == status
    assert ("new" in running.ask("status")["status"]["labels"]) == (status == 200)


def test_every_file_of_the_page_needs_the_token_and_allows_no_other_source(label):
    write_texts(4, 4)
    running = label(*CLASSES)
    client, static = running.app.test_client(), Path(running.app.static_folder)
    for name in ("", *(f"static/{path.relative_to(static).as_posix()}" for path in static.rglob("*.*"))):
        assert client.get(f"/{name}").status_code == 403
        assert client.get(f"/{TOKEN}/{name}").headers["Content-Security-Policy"].startswith("default-src 'self';")


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        ({"rows": []}, "rows"),
        ({"rows": [["trade"], ["trade"]]}, "rows"),
        ({"rows": [[1]]}, "rows"),
        ({"rows": [["tra\nde"]]}, "rows"),
        ({"rows": [["fishing"]]}, "label"),
        ({"key": "gone"}, "key"),
        ({"annotator": " "}, "annotator"),
        ({"annotator": "a" * 61}, "annotator"),
    ],
)
def test_a_wrong_answer_is_refused_and_not_stored(label, fields, key):
    write_texts(5, 4)
    running = label(*CLASSES)
    answer = {"key": running.ask("next")["card"]["key"], "rows": [[next(iter(running.bench.journal.inventory))]]}
    assert running.ask("answer", **answer | fields)["error"]["key"] == key
    assert running.bench.ledger.project.events(["answer"]) == []


@pytest.mark.parametrize(
    ("arguments", "key"),
    [
        (("task=classification",), "dataset.train"),
        ((*CLASSES, "random_share=2"), "random_share"),
        ((*CLASSES, "port=70000"), "port"),
        ((*CLASSES, "dataset.size=5"), "dataset.size"),
        (("task=translation", "dataset.train=texts.csv"), "task"),
    ],
)
def test_wrong_keys(deeplo, arguments, key):
    write_texts(4, 4)
    assert deeplo("label", *arguments, "--json").json["error"]["key"] == key


def test_a_port_that_is_taken(deeplo):
    write_texts(4, 4)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert deeplo("label", *CLASSES, f"port={taken.getsockname()[1]}", "--json").json["error"]["key"] == "port"


def test_it_listens_on_loopback_with_a_new_token_each_time(label):
    write_texts(4, 4)
    bench = label(*CLASSES).bench
    servers = [Server(bench, port=0) for _ in range(2)]
    assert {server.address[0] for server in servers} == {"127.0.0.1"}
    assert len({server.url.split("/")[3] for server in servers}) == 2
    for server in servers:
        server.close()


def test_a_kill_at_any_moment_loses_no_acknowledged_answer(command, tmp_path, monkeypatch):
    """Two annotators with two tabs each answer as fast as they can, while the real command is killed twice."""
    monkeypatch.chdir(tmp_path)
    truth, acknowledged, rng = write_texts(30, 600), [], random.Random(1)

    def start():
        process = command("label", *CLASSES, "port=0", "open=false", "overlap=0.5", "--json")
        return process, json.loads(process.stdout.readline())["url"]

    def ask(url, action, **fields):
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            return session.post(f"{url}api/{action}", json=fields | {"request": str(uuid.uuid4())}, timeout=120).json()

    def annotate(url, annotator, tab, enough):
        try:
            card = ask(url, "next", annotator=annotator, tab=tab)["card"]
            while card:
                answer = {"key": card["key"], "rows": [[truth[card["texts"][0]]]]}
                card = ask(url, "answer", annotator=annotator, tab=tab, **answer)["card"]
                acknowledged.append((annotator, answer["key"]))
                enough.release()
        except requests.RequestException:
            pass

    for _ in range(2):
        (process, url), enough = start(), threading.Semaphore(0)
        tabs = [threading.Thread(target=annotate, args=(url, who, tab, enough)) for who in "AB" for tab in "12"]
        for tab in tabs:
            tab.start()
        assert all(enough.acquire(timeout=120) for _ in range(rng.randint(20, 40)))
        process.kill()
        process.wait()
        for tab in tabs:
            tab.join()

    stored = [(each.annotator, each.body["key"]) for each in Project(Path("outputs/project.sqlite")).events(["answer"])]
    assert set(acknowledged) <= set(stored)
    assert len(set(stored)) == len(stored)

    process, url = start()
    while not (status := ask(url, "status", annotator="A")["status"])["model"]["size"]:
        assert status["model"]["problem"] is None
        threading.Event().wait(0.2)
    assert status["model"]["size"] == status["labelled"] == 30 + len({key for _, key in stored})
    process.terminate()
    assert (process.result().out, process.returncode) == ("", 143)
