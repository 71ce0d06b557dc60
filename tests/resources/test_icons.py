import json

import pytest

from deeplo import InputError
from deeplo.resources.icon_table import read_icons
from deeplo.resources.icons import Icon, IconIndex, words_of

ICONS = (Icon("01", "café", ("coffee shop", "bar (place, small)")), Icon("2", "null"))
RECORDS = [{"id": "01", "name": "café", "synonyms": ["coffee shop", "bar (place, small)"]}, {"id": 2, "name": "null"}]


def names(text, *icons):
    index = IconIndex(icons)
    return [index.by_item[item].id if item in index.by_item else item for item in index.items(words_of(text))]


def test_words_lose_case_and_punctuation_and_keep_their_marks():
    assert words_of("“Don’t—” I'm 'at' the ice-cream van, $5! हिंदी।") == (
        *("do", "n't", "i", "'m", "at", "the", "ice", "cream", "van", "$5", "हिंदी"),
    )


def test_emoji_match_however_they_are_typed():
    icons = Icon("A", "👍"), Icon("B", "❤\ufe0f"), Icon("C", "👩\u200d🍳"), Icon("D", "🇮🇸")
    assert names("hi👍🏽👍❤ 👩🏿\u200d🍳🇮🇸🇮🇸", *icons) == ["hi", "A", "A", "B", "C", "D", "D"]


def test_an_icon_without_a_word_is_said(write):
    (notice,) = read_icons(write("a.csv", "name\ncat\n?\n")).notices
    assert (notice.line, "never suggested: '?'" in notice.message) == (3, True)


def test_the_longest_term_wins_and_other_words_stay():
    icons = Icon("A", "ice"), Icon("B", "Ice cream", ("soft serve cone",)), Icon("C", "cream")
    assert names("ice ice cream, soft serve cone or soft cream ice", *icons) == ["A", "B", "B", "or", "soft", "C", "A"]


@pytest.mark.parametrize(
    ("loser", "winner"),
    [
        (Icon("L", "club", ("bat", "stick")), Icon("W", "bat (animal)")),
        (Icon("L", "bat (sport)", ("club",)), Icon("W", "bat")),
        (Icon("L", "bat"), Icon("W", "bat", ("club",))),
    ],
    ids=["name", "no qualifier", "more terms"],
)
def test_a_shared_word_goes_to_the_same_icon_in_either_order(loser, winner):
    assert names("bat", loser, winner) == names("bat", winner, loser) == ["W"]


def test_of_equals_the_first_wins_and_the_other_is_read_as_it():
    first, second = Icon("9", "glue"), Icon("1", "glue")
    index = IconIndex([first, second])
    assert (index.distinct, [*index.chosen("1 1")]) == ([first], [first.item] * 2)


def test_a_suggested_name_finds_its_own_icon_again():
    icons = Icon("1", "bat"), Icon("2", "bat (sport)", ("club",))
    assert [[*IconIndex(icons).chosen(icon.name)] for icon in icons] == [[icon.item] for icon in icons]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,name,synonyms\n01,café,"coffee shop, bar (place, small)"\n2,null,\n'),
        (
            "a.csv",
            "\ufeffMy icons\r\n\r\nSynonyms;ID;Name\r\ncoffee shop|bar (place, small);01; cafe\u0301 \r\n;2;null",
        ),
        ("a.tsv", "id\tname\tsynonyms\n01\tcafé\tcoffee shop; bar (place, small)\n2\tnull\n"),
        ("a.json", json.dumps(RECORDS, indent=1)),
        ("a.json", json.dumps({"licence": {"name": "none"}, "icons": RECORDS})),
        ("a.json", json.dumps({"01": {"name": "café", "synonyms": RECORDS[0]["synonyms"]}, "2": {"name": "null"}})),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
    ],
    ids=["csv", "excel", "tsv", "list", "under a key", "by id", "lines"],
)
def test_a_set_reads_the_same_however_it_is_saved(write, name, content):
    assert read_icons(write(name, content)).icons == ICONS


def test_the_public_layouts_are_known_by_their_columns(write):
    bliss = {"data": [{"id": 1, "gloss": "to hop, to leap (high)"}, {"id": 2, "gloss": "we, us - (two)"}]}
    assert read_icons(write("b.json", json.dumps(bliss))).icons == (
        Icon("1", "hop", ("leap (high)",)),
        Icon("2", "we (two)", ("us",)),
    )
    picture = write("EN/hop_on_2_,_to.svg", "<svg/>")
    mulberry = read_icons(write("scripts/data/m.csv", 'symbol-id,symbol,tags\n7,"hop_on_2_,_to",sport\n'))
    assert (mulberry.icons, mulberry.pictures["7"].resolve()) == ((Icon("7", "hop on (2)"),), picture)
    hand = {"emoji": "✋", "hexcode": "270B", "annotation": "hand", "tags": "palm", "openmoji_tags": "stop, palm"}
    openmoji = read_icons(write("o.json", json.dumps([hand, hand | {"hexcode": "270B-1F3FB", "skintone": 1}])))
    assert (openmoji.icons, openmoji.pictures) == ((Icon("270B", "hand", ("palm", "stop", "✋")),), {"270B": "✋"})


def test_a_repeated_row_and_a_missing_picture_are_said(write):
    found = read_icons(write("a.csv", "id,name,picture\n1,cat,cat.png\n1,cat,cat.png\n"))
    assert len(found.icons) == 1
    assert [(each.line, each.message[:15]) for each in found.notices] == [
        (3, "The id '1' is a"),
        (2, "Pictures that w"),
    ]


@pytest.mark.parametrize(
    ("content", "message", "line"),
    [
        ("id,name\n1,cat\n2,hen\n1,dog\n", "'1' is also that of 'cat' in line 2", 4),
        ("id,name\n1,cat\n2,\n", "both an id and a name", 3),
        ("id,name,synonyms\n1,cat,\n3,hen,\n2,dog,pup,hound\n", "more cells", 4),
        ("1,cat\n2,dog\n", "No column is called name", None),
        ("id,name\n", "no icons", None),
    ],
    ids=["duplicate id", "no name", "unquoted list", "no header", "empty"],
)
def test_a_wrong_set_is_refused_with_its_line(write, content, message, line):
    with pytest.raises(InputError, match=message) as raised:
        read_icons(write("a.csv", content))
    assert raised.value.line == line
