import pytest
from hypothesis import given
from hypothesis import strategies as st

from deeplo.resources.gazetteer import Gazetteer, MatchRules

LISTS = {"LOC": ["New York", "york", "St. Louis", "Iran", "北京"], "PER": ["ANN", "york", "may", "Lee", "Ann Lee Inc"]}


def tags(text, stop_words=(), **rules):
    return " ".join(Gazetteer(LISTS, stop_words, MatchRules(**rules)).label(tuple(text.split())))


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("in New York", {}, "O B-LOC I-LOC"),
        ("York", {}, "B-LOC"),
        ("York", {"priority": ("PER",)}, "B-PER"),
        ("york", {}, "O"),
        ("york", {"case": "any"}, "B-LOC"),
        ("york lee", {"case": {"PER": "any"}}, "B-PER I-PER"),
        ("Ann ANN", {"case": "exact"}, "O B-PER"),
        ("Ann Lee left", {}, "B-PER I-PER O"),
        ("Ann Lee left", {"merge": False}, "B-PER B-PER O"),
        ("May Lee", {"stop_words": ["MAY"]}, "O B-PER"),
        ("St. Louis or St . Louis", {}, "B-LOC I-LOC O B-LOC I-LOC I-LOC"),
        ("I ran Yorkshire York-based", {}, "O O O O"),
        ("北 京 北京 北京人", {"merge": False}, "B-LOC I-LOC B-LOC O"),
    ],
)
def test_matching_rules(text, settings, expected):
    assert tags(text, **settings) == expected


@pytest.mark.parametrize("name", ["თბილისი", "eThekwini", "al-Qahira"])
def test_names_that_start_without_a_capital_match(name):
    assert Gazetteer({"LOC": [name]}, (), MatchRules()).label((name,)) == ("B-LOC",)


def test_a_text_takes_the_label_with_most_keywords():
    gazetteer = Gazetteer({"food": ["ice cream", "tea", "茶"], "sport": ["ice", "goal"]}, (), MatchRules())
    texts = ["Ice cream!", "ice, GOAL, tea", "tea and ice", "steam", "我喝茶了"]
    assert list(map(gazetteer.label, texts)) == ["food", "sport", "food", None, "food"]


WORDS = st.sampled_from(["A", "B", "C", "a", "b"])
NAMES = st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), max_size=4)


@given(st.fixed_dictionaries({"X": NAMES, "Y": NAMES}), st.lists(WORDS, min_size=1, max_size=10))
def test_the_trie_equals_trying_every_span(lists, words):
    expected = []
    while (start := len(expected)) < len(words):
        matches = [
            (end - start, label)
            for end in range(len(words), start, -1)
            for label in "XY"
            if words[start].isupper() and " ".join(words[start:end]).lower() in map(str.lower, lists[label])
        ]
        expected += [f"B-{matches[0][1]}", *[f"I-{matches[0][1]}"] * (matches[0][0] - 1)] if matches else ["O"]
    assert Gazetteer(lists, (), MatchRules(merge=False)).label(tuple(words)) == tuple(expected)
