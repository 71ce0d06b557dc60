import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from deeplo import InputError
from deeplo.datasets import downloads
from deeplo.datasets.downloads import Pin

CONTENT = b"word\tNOUN\n" * 500
PIN = Pin("owner/corpus", "c0ffee", "data/a b.tsv", f"sha256:{hashlib.sha256(CONTENT).hexdigest()}")
AT_ORIGIN, AT_MIRROR = "/owner/corpus/c0ffee/data/a%20b.tsv", "/mirror/owner/corpus/data/a%20b.tsv"


class Replies(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        reply = self.server.replies.pop(0) if self.server.replies else "whole"
        if reply == "missing":
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"whole": CONTENT, "cut": CONTENT[:100], "corrupt": CONTENT.upper()}[reply])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A server on loopback, which stands in for GitHub."""
    with HTTPServer(("127.0.0.1", 0), Replies) as server:
        server.requests, server.replies, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(downloads, "ORIGIN", server.url)
        monkeypatch.setenv("DEEPLO_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def test_a_file_is_downloaded_once(server):
    assert not PIN.is_on_disk()
    assert PIN.fetch().read_bytes() == PIN.fetch().read_bytes() == CONTENT
    assert PIN.is_on_disk()
    assert server.requests == [AT_ORIGIN]


@pytest.mark.parametrize(
    ("fault", "said"), [("cut", "cut off"), ("corrupt", "not the pinned file"), ("missing", "404")]
)
def test_a_bad_reply_is_explained_and_leaves_nothing_behind(server, tmp_path, fault, said):
    server.replies = [fault, fault]
    with pytest.raises(InputError, match=f"{said}.*DEEPLO_MIRROR"):
        PIN.fetch()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    assert PIN.fetch().read_bytes() == CONTENT


def test_one_cut_off_reply_is_retried(server):
    server.replies = ["cut"]
    assert PIN.fetch().read_bytes() == CONTENT


def test_a_damaged_copy_in_the_cache_is_replaced(server):
    PIN.fetch().write_bytes(b"edited")
    assert PIN.fetch().read_bytes() == CONTENT


def test_a_mirror_url_comes_first(server, monkeypatch):
    monkeypatch.setenv("DEEPLO_MIRROR", f"{server.url}/mirror/")
    assert PIN.fetch().read_bytes() == CONTENT
    assert server.requests == [AT_MIRROR]


@pytest.mark.parametrize(
    ("mirrored", "requests"), [(CONTENT, []), (b"another version", [AT_ORIGIN])], ids=["good", "bad"]
)
def test_a_mirror_folder_is_used_only_if_its_file_matches(server, write, tmp_path, monkeypatch, mirrored, requests):
    write("mirror/owner/corpus/data/a b.tsv", mirrored)
    monkeypatch.setenv("DEEPLO_MIRROR", str(tmp_path / "mirror"))
    assert PIN.fetch().read_bytes() == CONTENT
    assert server.requests == requests


def test_a_file_can_be_pinned_by_its_git_hash(write):
    pin = Pin("o/r", "c", "p", "git:ce013625030ba8dba906f756967f9e9ca394464a")  # echo hello | git hash-object --stdin
    assert pin.matches(write("right", "hello\n"))
    assert not pin.matches(write("wrong", "hello"))
