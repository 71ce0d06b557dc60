import codecs

import pytest

from deeplo.core import limits
from deeplo.core.errors import InputError
from deeplo.formats.text_file import TextFile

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
        TEXT.replace("\nč", "\n\ufeffč").encode(),
    ],
)
def test_marks_line_ends_and_unicode_encodings_change_nothing(write, content):
    assert list(TextFile(write("a.txt", content)).lines()) == LINES


@pytest.mark.parametrize(("word", "encoding"), [("café", "cp1252"), ("čaj", "cp1250"), ("čaj", "utf-16-le")])
def test_another_encoding_is_never_guessed(write, word, encoding):
    path = write("a.txt", f"tea\n{word}\n", encoding)
    with pytest.raises(InputError, match=r"dataset\.encoding") as raised:
        list(TextFile(path).lines())
    assert (raised.value.key, raised.value.line) == ("dataset.encoding", 1 if "utf" in encoding else 2)
    assert list(TextFile(path, encoding).lines())[1] == (2, word)


def test_a_byte_order_mark_counts_for_more_than_the_key(write):
    assert list(TextFile(write("a.txt", TEXT, "utf-8-sig"), "cp1252").lines()) == LINES


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        ("été à Noël\n".encode() + b"caf\xe9\n", None, r":2: This is not utf-8"),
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
