import json
import random
import unicodedata

import pytest

from deeplo.core.segmentation import Segmented, Segmenter


def learnt(*lines):
    """Learn from tokens without raw text. `del=de+el` is a contraction, and `~` is a space inside a token."""
    sentences = []
    for line in lines:
        items = [item.replace("~", " ").partition("=") for item in line.split(" ")]
        contractions = {index: tuple(words.split("+")) for index, (_, _, words) in enumerate(items) if words}
        sentences.append(Segmented([form for form, _, _ in items], None, contractions))
    return Segmenter.learn(sentences)


def learnt_with_text(*lines):
    """Learn from raw text in which `|` marks where two tokens touch."""
    return Segmenter.learn(Segmented(line.replace("|", " ").split(" "), line.replace("|", "")) for line in lines)


def words(segmenter, text):
    return "|".join(word for token in segmenter.tokens(text) for word in token.words)


def sentences(segmenter, text):
    return [text[tokens[0].start : tokens[-1].end] for tokens in segmenter.sentences(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('She said, "Go (now)!"', 'She|said|,|"|Go|(|now|)|!|"'),
        ("'yan k'an ma' well-known ni=ka #tag @name", "'yan|k'an|ma'|well-known|ni=ka|#tag|@name"),
        ("Dr. J. Okoro left the U.S. at 3.5, or 1,000.", "Dr.|J.|Okoro|left|the|U.S.|at|3.5|,|or|1,000|."),
        ("See (https://example.org/a?b=1), a.b@example.org.", "See|(|https://example.org/a?b=1|)|,|a.b@example.org|."),
        ("yes👍🏽👨‍👩‍👧🇰🇪 :-)", "yes|👍🏽|👨‍👩‍👧|🇰🇪|:-)"),
        ("e\u0323\u0301ko\u0323\u0301, ok...", "e\u0323\u0301ko\u0323\u0301|,|ok|..."),
        ("«\u00a0Oui\u00a0», 10\u202f000\u00a0!", "«|Oui|»|,|10\u202f000|!"),
        ("वह घर गया।", "वह|घर|गया|।"),
        ("From 北京, today", "From|北京|,|today"),
        (" \n", ""),
    ],
)
def test_defaults(text, expected):
    assert words(Segmenter(), text) == expected


def test_marks_in_training_words_are_letters_in_unseen_words():
    segmenter = learnt("tu: sa? ni .", "ni tu: , lo .")
    assert words(segmenter, "be: ko? ?a:mi, pe?. Tu:!") == "be:|ko?|?a:mi|,|pe?|.|Tu:|!"
    assert sentences(segmenter, "be: ko? lo. ni pe? tu:.") == ["be: ko? lo.", "ni pe? tu:."]


def test_training_tokens_with_marks_stay_whole():
    line = "C++ and (a) or :-( with 5% at a+b , R&D or *ka ; [x] 1) no. ok"
    assert words(learnt(line), line.replace(" ,", ",")).split("|") == line.split()


def test_one_abbreviation_does_not_make_the_full_stop_a_letter():
    segmenter = learnt("Ask Gen. Musa", "We met Gen. Bello")
    assert words(segmenter, "Call Gen. Ada. Go home.") == "Call|Gen.|Ada|.|Go|home|."
    assert sentences(segmenter, "Call Gen. Ada. Go home.") == ["Call Gen. Ada.", "Go home."]


def test_punctuation_stays_on_words_if_training_never_splits_it():
    segmenter = learnt(*(f"Well, we saw {noun}." for noun in ("goats", "hens", "cows", "ducks", "pigs", "bees")))
    assert words(segmenter, "Yes, they left. Good, come here.") == "Yes,|they|left.|Good,|come|here."
    assert len(segmenter.sentences("Yes, they left. Good, come here.")) == 2


@pytest.mark.parametrize(
    ("training", "text", "expected"),
    [
        (["I do n't know Ada 's dog ."], "Musa’s cat isn’t here.", "Musa|’s|cat|is|n’t|here|."),
        (["I don't know Ada's dog ."], "Musa's cat isn't here.", "Musa's|cat|isn't|here|."),
        (["Il voit l' eau d' ici ."], "L'ami qu'il voit.", "L'|ami|qu'|il|voit|."),
        (["ma' tin wil ha' .", "le ba'al ."], "ma'alob k'iin.", "ma'alob|k'iin|."),
        (["'yan gida sun ga 'ya .", "jama'a sun zo ."], "wa'ya 'yar.", "wa'ya|'yar|."),
        (["a well - fed , two - legged , red - eyed hen"], "a blue-green egg", "a|blue|-|green|egg"),
        (["a well-fed hen - mine"], "a blue-green egg", "a|blue-green|egg"),
        (["Tôi ở Hà~Nội ."], "Hà Nội đẹp, hà nội xa.", "Hà Nội|đẹp|,|hà nội|xa|."),
        (["Det kostar 12~500 kronor ."], "Ge 40 000 nu.", "Ge|40 000|nu|."),
    ],
)
def test_how_tokens_are_written_is_inferred(training, text, expected):
    assert words(learnt(*training), text) == expected


def test_raw_text_shows_how_tokens_are_written():
    segmenter = learnt_with_text("We can|not pay 5|km of two|-|way e-mail|.", "A one|-|off")
    assert words(segmenter, "Cannot send 12km of first-class e-mail.") == "Can|not|send|12|km|of|first|-|class|e-mail|."


def test_no_break_spaces_follow_the_training_text():
    segmenter = Segmenter.learn([Segmented(["v", "lese", "."], "v\u00a0lese.")])
    assert words(segmenter, "k\u00a0domu") == "k|domu"
    assert words(Segmenter(), "k\u00a0domu") == "k\u00a0domu"


def test_raw_text_that_does_not_match_its_tokens_is_ignored():
    segmenter = Segmenter.learn([Segmented(["tu:", "", "ni"], "something else"), Segmented([])])
    assert words(segmenter, "be: ni") == "be:|ni"


@pytest.mark.parametrize(
    "text", ["Gov. Ada , of Acme Inc. , paid $5 on 3. May .", "我们 喜欢 学习 语言学", "他 来了 。"]
)
def test_tokenized_text_is_unchanged(text):
    for segmenter in (Segmenter(), learnt("It is $ 5 .", "我 们 来 了 。", "喜欢 学习")):
        assert words(segmenter, text).split("|") == text.split()


def test_contractions_keep_the_case_and_normalisation_of_the_text():
    segmenter = learnt("vem do=de+o rio", "vai à=a+a vila", "está=es+tá bem")
    assert words(segmenter, "Do rio, DO mar. À vila") == "De|o|rio|,|DE|O|mar|.|A|a|vila"
    assert words(segmenter, "a\u0300 Esta\u0301") == "a|a|Es|ta\u0301"
    assert segmenter.tokens("ir do")[1] == (3, 5, ("de", "o"))


def test_a_form_is_a_contraction_if_it_mostly_is_one():
    segmenter = learnt("des=de+les du=de+le", "des du=de+le", "des du")
    assert words(segmenter, "des du") == "des|de|le"


def test_clitics_are_taken_off_unseen_words():
    segmenter = learnt("comerlo=comer+lo tomarlo=tomar+lo abrirlo=abrir+lo", "pelo suelo cielo solo")
    assert words(segmenter, "Cantarlo vuelo") == "Cantar|lo|vuelo"


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Ada came.", '"Did J. Musa go?"', "He did (at 3.5 km, approx. two miles)!", "Good."],
        ["mun zo.", "sun tafi?", "ya ci.", "ta sha."],
        ["वह आया।", "हम गए।", "क्या हुआ?", "कुछ नहीं।"],
        ["ሰላም ነው።", "እሱ መጣ።", "ደህና ነህ፧", "አዎ።"],
        ["هل جاء؟", "نعم جاء.", "متى؟", "أمس."],
        ["ის მოვიდა.", "ჩვენ წავედით.", "რა მოხდა?", "არაფერი."],
        ["他来了。", "“你去吗？”", "我不去！", "好。"],
    ],
)
def test_a_paragraph_of_four_sentences_gives_four(expected):
    text = ("" if "好。" in expected else " ").join(expected)
    for segmenter in (Segmenter(), learnt("We came home", "They left")):
        assert sentences(segmenter, text) == expected


@pytest.mark.parametrize(
    "text", ['"Why?" she asked.', "It is late; We go: Now.", "Wait... then go.", "See Mr. Li, e.g. today."]
)
def test_one_sentence_is_not_cut(text):
    assert sentences(Segmenter(), text) == [text]


def test_a_mark_that_ends_training_sentences_ends_others():
    segmenter = learnt("na ko //", "ti ba //", "lo mi //", "su we //", "ra de //")
    assert sentences(segmenter, "ko ba // mi na //") == ["ko ba //", "mi na //"]


def test_line_breaks_end_sentences_only_if_marks_do_not():
    assert sentences(learnt("We came ."), "One\r\ntwo\r\n\r\nthree") == ["One\r\ntwo", "three"]
    assert sentences(learnt("We came"), "One\ntwo") == ["One", "two"]


@pytest.mark.parametrize(
    ("training", "expected"),
    [
        (
            ["我们 喜欢 学习 。", "老师 在 学校 。", "他 喜欢 老师 。", "我们 在 北京 学习 。"],
            "老师|喜欢|北京|。|他|在|学校|学习|。",
        ),
        (["ฉัน กิน ข้าว", "แมว กิน ปลา", "ฉัน รัก แมว", "เขา ดื่ม น้ำ"], "แมว|ดื่ม|น้ำ"),
        (["我 们 喜 欢 学 习", "老 师 在 学 校"], "他|们|喜|欢|北|京"),
    ],
)
def test_words_are_found_in_scripts_without_spaces(training, expected):
    assert words(learnt(*training), expected.replace("|", "")) == expected


PIECES = [*"abAB1 .,?:'’-\"()。我们がกิ้😀\n\u00a0\u200d\u0301\x1cİß한", "n't", "del", "www.", "é", "  "]


def random_sentence(rng):
    forms = ["".join(rng.choices(PIECES, k=rng.randint(1, 3))) for _ in range(rng.randint(0, 8))]
    text = "".join(form + rng.choice(["", " "]) for form in forms)
    return Segmented(forms, rng.choice([text, None]), {0: ("de", "el")} if rng.random() < 0.2 else {})


@pytest.mark.parametrize("seed", range(20))
def test_tokens_cover_any_text_and_survive_json(seed):
    rng = random.Random(seed)
    training = [random_sentence(rng) for _ in range(3 * seed)]
    segmenter = Segmenter.learn(training)
    assert Segmenter.learn(iter(training)).as_json() == segmenter.as_json()
    restored = Segmenter.from_json(json.loads(json.dumps(segmenter.as_json())))
    for _ in range(30):
        text = unicodedata.normalize(rng.choice(["NFC", "NFD"]), "".join(rng.choices(PIECES, k=rng.randint(0, 30))))
        tokens = segmenter.tokens(text)
        forms = [text[start:end] for start, end, _ in tokens]
        assert "".join("".join(forms).split()) == "".join(text.split())
        assert all(form and form == form.strip() for form in forms)
        assert all(token.words == (form,) or len(token.words) > 1 for token, form in zip(tokens, forms, strict=True))
        assert all(word for token in tokens for word in token.words)
        assert [token for sentence in segmenter.sentences(text) for token in sentence] == tokens
        assert all(segmenter.sentences(text))
        assert restored.sentences(text) == segmenter.sentences(text)


def damaged(value):
    """Copies of the value, each with one part of the wrong type."""
    yield None
    if isinstance(value, dict):
        yield from ({**value, key: part} for key in value for part in damaged(value[key]))
    elif isinstance(value, list) and value:
        yield [7, *value[1:]]


@pytest.mark.parametrize("table", ["forms", "suffixes", "prefixes"])
@pytest.mark.parametrize("parts", [[], ["", ""], ["a", "b\tc"], ["a\n", "b"], ["\ud800", "b"], ["a"] * 1000])
def test_stored_words_that_would_damage_the_output_are_refused(table, parts):
    stored = Segmenter().as_json()
    stored["contractions"][table]["del"] = parts
    with pytest.raises(ValueError, match="contraction"):
        Segmenter.from_json(stored)


def test_a_form_longer_than_any_word_is_no_contraction():
    segmenter = learnt("comerlo=comer+lo tomarlo=tomar+lo abrirlo=abrir+lo")
    assert [len(token.words) for token in segmenter.tokens(f"{'a' * 20}rlo {'a' * 200}rlo")] == [2, 1]


def test_damaged_json_is_refused():
    for stored in [{}, *damaged(learnt("tu: del=de+el Hà~Nội 我们 喜欢 .").as_json())]:
        with pytest.raises((ValueError, KeyError, TypeError)):
            Segmenter.from_json(stored)
