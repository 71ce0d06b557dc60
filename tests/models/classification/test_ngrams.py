import zlib

import pytest

from deeplo.models.classification.ngrams import character_ngrams, hashed_ngrams, word_ngrams, words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("தமிழ் மொழி.", ["தமிழ்", "மொழி", "."]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा", "।"]),
        ("I don't!!", ["I", "don't", "!!"]),
    ],
)
def test_words_stay_whole(text, words):
    assert words_of(text) == words


def test_ngrams():
    assert word_ngrams(["a", "b", "c"], 2) == ["a", "b", "c", "a b", "b c"]
    assert character_ngrams("ab", 3) == ["a", "b", " a", "ab", "b ", " ab", "ab "]
    assert word_ngrams(["a"], 0) == character_ngrams("ab", 0) == []


def test_hashes_are_those_that_saved_models_rely_on():
    assert hashed_ngrams("Þ", 1, 1).tolist() == [zlib.crc32("þ".encode(), 1), zlib.crc32("þ".encode())]
