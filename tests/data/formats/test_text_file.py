import codecs

import pytest

from deeplo.data import limits
from deeplo.data.errors import InputError
from deeplo.data.formats.text_file import TextFile

TEXT = "Hà Nội\tB-LOC\nčaj\u2028ſo\x85\tO\n"
LINES = [(1, "Hà Nội\tB-LOC"), (2, "čaj\u2028ſo\x85\tO")]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.removesuffix("\n").encode(),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-32"),
        TEXT.replace("\nč", "\n\ufeffč").encode(),
    ],
)
def test_marks_line_ends_and_unicode_encodings_change_nothing(write, content):
    assert list(TextFile(write("a.txt", content)).lines()) == LINES


def test_cp1252_is_read_and_the_guess_is_stated(write):
    file = TextFile(write("a.txt", "tea\ncafé\n", "cp1252"))
    assert list(file.lines()) == [(1, "tea"), (2, "café")]
    assert [(notice.line, "cp1252" in notice.message) for notice in file.notices] == [(2, True)]


def test_text_that_reads_differently_in_cp1250_needs_the_key(write):
    path = write("a.txt", "tea\nčaj\n", "cp1250")
    with pytest.raises(InputError, match=r"a.txt:2: .*dataset.encoding=cp1250 \(Central European\) gives 'čaj'"):
        TextFile(path)
    assert list(TextFile(path, "cp1250").lines())[1] == (2, "čaj")


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        ("été à Noël\n".encode() + b"caf\xe9\n", None, r":2: This line is not UTF-8"),
        (b"a line of text\n" * 20 + b"a\0b\n", None, ":21: .*NUL"),
        (b"\x1f\x8b\x08", None, "gzip"),
        (b"\xd0\xcf\x11\xe0", None, r"\.xls"),
        (b"caf\xe9", "klingon", "is no encoding"),
    ],
)
def test_what_is_not_text_is_named(write, content, encoding, message):
    with pytest.raises(InputError, match=message):
        list(TextFile(write("a.txt", content), encoding).lines())


def test_limits_on_files_and_lines(write, monkeypatch):
    path = write("a.txt", "short\n" + "x" * (limits.LINE_CHARACTERS + 1))
    with pytest.raises(InputError, match=r":2: This line is over the limit"):
        list(TextFile(path).lines())
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(InputError, match="the limit is 1,000"):
        TextFile(path)
