import random
from itertools import combinations

import pytest
from nltk import edit_distance

from deeplo.core.text.near_duplicates import NearDuplicates, spellings

SENTENCE = "The ferry left the harbour long before dawn"


def families(texts, **keys):
    return NearDuplicates(texts, **keys).family


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (SENTENCE, SENTENCE.upper() + "!!"),
        (SENTENCE, "The ferry left the port long before noon"),
        (SENTENCE, f"RT {SENTENCE} again"),
        ("don't e-mail me", "Dont email me."),
        ("order 1234 is late", "order 99, 7 is late"),
        ("IŞIK YANDI", "ışık yandı"),
        ("渡船在天亮之前就离开了港口", "渡船在天黑之前就离开了港口。"),
        ("เรือออกจากท่าก่อนรุ่งเช้า", "เรือออกจากท่าก่อนรุ่งสาง"),
    ],
)
def test_near_duplicates_share_a_family(first, second):
    assert families([first, "something else", second]) == [0, 1, 0]
    assert NearDuplicates(["something else", first]).families_of([second, "none of these", ""]) == [1, None, None]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Polish", "polish"),
        ("vnd", "vnd."),
        ("I love this film", "I hate this film"),
        ("1 2 3", "4 5 6"),
        ("w1 w2 w3", "w4 w5 w6"),
        ("so there 😀", "so there 😡"),
        (SENTENCE, " ".join(reversed(SENTENCE.split()))),
        ("...", "?"),
    ],
)
def test_other_texts_stay_apart(first, second):
    assert families([first, second]) == [0, 1]


def is_near(first, second):
    first, second = (spellings(text)[1].split() for text in (first, second))
    longer = max(len(first), len(second))
    if not first or not second or 4 * len(set(first) - set(second)) > longer:
        return False
    return first == second or (longer >= 5 and 4 * edit_distance(first, second) <= longer)


def edited_texts(rng):
    words = [f"w{number}x" for number in range(rng.choice([12, 300]))]
    texts = [rng.choices(words, k=rng.randint(1, 16)) for _ in range(25)]
    for _ in range(45):
        text = rng.choice(texts).copy()
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(text))
            text[at : at + rng.randint(0, 1)] = rng.choices([*words, "7"], k=rng.randint(0, 1))
        texts.append(text)
    return list(dict.fromkeys(map(" ".join, texts)))


@pytest.mark.parametrize("seed", range(12))
def test_the_index_finds_what_comparing_all_pairs_finds(seed):
    texts = edited_texts(random.Random(seed))
    near = [(i, j) for i, j in combinations(range(len(texts)), 2) if is_near(texts[i], texts[j])]
    expected = list(range(len(texts)))
    for i, j in near:
        low, high = sorted((expected[i], expected[j]))
        expected = [low if family == high else family for family in expected]
    assert families(texts) == expected != list(range(len(texts)))
    found = NearDuplicates(texts[:30]).families_of(texts[30:])
    assert {n for n, family in enumerate(found, 30) if family is not None} == {j for i, j in near if i < 30 <= j}


def test_a_template_is_broken_up_into_its_closer_copies():
    texts = [f"please book a table in {town}" for town in ("Oslo", "Lima", "Pune", "OSLO.", "Lima 2")]
    found = NearDuplicates(texts, is_template=lambda members: len(members) > 3)
    assert (families(texts), found.family, found.in_templates) == ([0] * 5, [0, 1, 2, 0, 1], 5)
