import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deeplo import InputError, Prediction
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records
from deeplo.core.sampling import take_budget
from deeplo.core.spans import spans_of
from deeplo.corpora.generated.toy import Toy
from deeplo.datasets.problems import conflicts
from deeplo.tasks import task_named
from deeplo.tasks.srl.task import SemanticRoles, span_errors

SRL = task_named("srl")
WORDS = ("Old", "Ana", "left", "to", "sell", "figs")
EXPECTED = [
    (WORDS, 2, ("B-ARG0", "I-ARG0", "O", "B-ARGM-PRP", "I-ARGM-PRP", "I-ARGM-PRP")),
    (WORDS, 4, ("B-ARG0", "I-ARG0", "O", "O", "O", "B-ARG1")),
    (("Bo", "won"), 1, ("B-ARG0", "O")),
]
TAGS = """\
Old B-ARG0 B-ARG0
Ana I-ARG0 I-ARG0
left B-V O
to B-ARGM-PRP O
sell I-ARGM-PRP B-V
figs I-ARGM-PRP B-ARG1

Hello

Bo B-ARG0
won B-V
"""
MARKS = """\
1 Old - B-ARG0 B-ARG0
2 Ana - E-ARG0 E-ARG0
3 left leave O O
4 to - B-ARGM-PRP O
5 sell sell I-ARGM-PRP O
6 figs - E-ARGM-PRP S-ARG1

1 Bo - S-ARG0
2 won win O
"""
HALF_DONE = MARKS + "\n1 Cy -\n2 lost lose\n"
CONLL_2012 = """\
#begin document (a/b); part 000
a/b 0 0 Old  JJ  (TOP(NP* -     -  *        (ARG0*     (ARG0*  (7
a/b 0 1 Ana  NNP *)       -     -  (PERSON) *)         *)      7)
a/b 0 2 left VBD (VP*     leave 01 *        (V*)       *       -
a/b 0 3 to   TO  (S*      -     -  *        (ARGM-PRP* *       -
a/b 0 4 sell VB  (VP*     sell  01 *        *          (V*)    -
a/b 0 5 figs NNS *))))    -     -  *        *)         (ARG1*) (8)

a/b 0 0 Bo   NNP (TOP*    -     -  (PERSON) (ARG0*) -
a/b 0 1 won  VBD *)       win   01 *        (V*)    -

#end document
"""
TABLE = "My roles\nSentence,Word,Roles\n" + "".join(
    f"{number},{line.replace(' ', ',')}\n"
    for number, block in enumerate(TAGS.split("\n\n"))
    for line in block.splitlines()
)


def read(path, **options):
    return [(each.input, each.focus, each.label) for each in SRL.read(path, ReadOptions(**options), "train").examples]


def echo_focus(examples):
    """Tags the word before the predicate."""
    for each in examples:
        yield Prediction(tuple("I-ARG0" if n + 1 == each.focus else "O" for n in range(len(each.input))), 0.5)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("spaces.txt", TAGS),
        ("tabs.tsv", TAGS.replace(" ", "\t")),
        ("excel.txt", "\ufeff" + TAGS.replace(" ", "\t").replace("\n", "\t\t\r\n")),
        ("marks.conll", MARKS),
        ("onto.gold_conll", CONLL_2012),
        ("numbered.csv", TABLE),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_every_layout_gives_an_example_for_each_predicate(write, name, text):
    assert read(write(name, text)) == EXPECTED


def test_the_predicates_of_a_sentence_stay_together_and_are_no_conflict(write):
    corpus = SRL.read(write("a.txt", TAGS), ReadOptions(), "train")
    first, second, third = corpus.examples
    assert first.group == second.group != third.group
    assert [each.line for each in corpus.examples] == [3, 5, 11]
    assert not conflicts(corpus)
    assert [(notice.line, "1 of 3 sentences" in notice.message) for notice in corpus.notices] == [(8, True)]


def test_the_marks_are_never_taken_for_the_words(write):
    text = "- Bo B-ARG0\nwin won B-V\n- it B-ARG1\n"
    assert read(write("a.txt", text))[0][0] == ("Bo", "won", "it")
    with pytest.raises(InputError, match="No column seems to hold the words"):
        read(write("b.props", "- (A0*)\nwin (V*)\n- (A1*)\n"))


def test_a_hashtag_does_not_end_a_document(write):
    assert read(write("a.txt", "Bo B-ARG0\nwon B-V\n#end O\n"))[0][0] == ("Bo", "won", "#end")


def test_bracketed_roles_may_be_in_lower_case(write):
    assert read(write("a.txt", "Bo (agent*)\nwon (V*)\n"))[0][2] == ("B-agent", "O")


def test_very_short_sentences_can_have_marks(write):
    assert [each[1] for each in read(write("a.txt", "Awa - B-A\ndem dem O\n\ndemal dem O\n"))] == [1, 0]


@pytest.mark.parametrize(
    "text",
    ["Bo - B-ARG0\ngave give B-V\nup - O\nto - O\nsell sell O\n", "Bo [gave up] to [sell]\t\n"],
    ids=["marks", "text"],
)
def test_no_marked_predicate_is_passed_over(write, text):
    examples = SRL.read_unlabelled(write("new.txt", text), ReadOptions(), "pool").examples
    assert [(len(each.input), each.focus) for each in examples] == [(5, 1), (5, 4)]


def test_a_budget_takes_whole_sentences():
    train = Toy(sentences=40).load(SRL)["train"].examples
    taken, rest = take_budget(train, SemanticRoles(unit="examples"), 30, random.Random(0))
    assert len(taken) == 30
    assert {each.group for each in taken} & {each.group for each in rest} <= {taken[-1].group}


def test_the_mark_may_stand_on_a_continuation_of_the_verb(write):
    text = "Bo - (ARG0*)\ntwo - (V*)\n- - *\ntimed time (C-V*)\n"
    assert read(write("a.txt", text))[0][1:] == (1, ("B-ARG0", "O", "O", "O"))


def test_a_part_of_speech_named_v_is_no_predicate(write):
    assert read(write("a.txt", "Bo N B-ARG0\nwon V V\n")) == EXPECTED[2:]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (TAGS.replace("sell I-ARGM-PRP B-V", "sell I-ARGM-PRP O"), 1, "Column 3 has roles but no predicate"),
        (TAGS.replace("to B-ARGM-PRP O", "to B-ARGM-PRP"), 4, "nothing in column 3"),
        (TAGS.replace("B-ARG1", "ARG1"), 6, "'ARG1' in column 3 is no role"),
        (MARKS.replace("sell sell", "sell -"), 1, "Column 5 has roles for no predicate"),
        (CONLL_2012.replace("(ARG1*)", "(ARG1*"), 7, "never closed"),
        (CONLL_2012.replace("(ARGM-PRP*", "*"), 7, "closes no span"),
        (CONLL_2012.replace("*)         *) ", "*  *) "), 4, "opens inside another span"),
        ("a 0 [WORD] NN (V*)\na 1 [WORD] VB *\n", None, "skeleton"),
        ("Bo PROPN\nwon VERB\n", None, "No predicate is marked"),
        ("\n", None, "no sentence"),
        (TAGS.replace("\n\nHello\n\n", "\n").replace(" B-ARG0\nwon B-V", " O O\nwon B-V O"), 8, "second predicate"),
        (
            TAGS.replace("B-ARG0 B-ARG0", "B-ARG0 a")
            .replace("I-ARG0 I-ARG0", "I-ARG0 a")
            .replace(" B-V\nf", " v\nf")
            .replace("B-ARG1", "p"),
            1,
            "'a' in column 3",
        ),
        ("Bo - B-ARG0\nwon win B-V\nto - O\nsell sell O\n", 4, "marked as a predicate"),
        ("Bo B-PER B-ARG0\nwon O B-V\n\n" * 2 + "Al B-ARG0 B-ARG0\nran B-V O\nhome O B-V\n", 7, "start in column 2"),
    ],
    ids=range(14),
)
def test_a_fault_is_named_with_its_line(write, text, line, message):
    with pytest.raises(InputError, match=message) as raised:
        read(write("a.txt", text))
    assert raised.value.line == line


@pytest.mark.parametrize(
    "text",
    [
        "Old Ana [left] to [sell] figs\nHello\nBo [won]\n",
        TAGS,
        "Old\t-\nAna\t-\nleft\tY\nto\t-\nsell\tY\nfigs\t-\n\nBo\t-\nwon\tY\n",
    ],
    ids=["brackets", "roles", "marks"],
)
def test_unlabelled_files_mark_their_predicates(write, text):
    examples = SRL.read_unlabelled(write("new.txt", text), ReadOptions(), "pool").examples
    assert [(each.input, each.focus, each.labels) for each in examples] == [(*each[:2], {}) for each in EXPECTED]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("The cat sat\nDogs bark at night\n", "Put each in brackets"),
        ("1\tGo\t_\tX\t_\t_\t_\t_\t_\tSpaceAfter=No\n2\t!\t_\tX\t_\t_\t_\t_\t_\t_\n", "CoNLL-U"),
        ('{"input": ["Go"]}\n', "JSON"),
    ],
    ids=["text", "conllu", "json"],
)
def test_a_sparse_column_of_another_format_is_not_taken_for_marks(write, text, message):
    with pytest.raises(InputError, match=message):
        SRL.read_unlabelled(write("new.txt", text), ReadOptions(), "pool")


@pytest.mark.parametrize("extension", ["tsv", "csv", "xlsx"])
def test_predictions_can_be_read_back(write, tmp_path, extension):
    output = tmp_path / f"out.{extension}"
    SRL.annotate(echo_focus, write("new.txt", "=1 [left], 007 [won].\nHello\n"), output, ReadOptions())
    words = ("=1", "left", ",", "007", "won", ".")
    assert read(output) == [(words, at, tuple("B-ARG0" if n + 1 == at else "O" for n in range(6))) for at in (1, 4)]


def test_json_lines_have_a_line_for_each_predicate(write, tmp_path):
    SRL.annotate(echo_focus, write("new.txt", TAGS), tmp_path / "out.jsonl", ReadOptions())
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [line["predicate"] for line in lines] == [2, 4, 1]
    assert lines[2]["prediction"] == ["B-ARG0", "O"]


def test_a_group_column_keeps_sentences_together(write):
    rows = "doc\tword\troles\n" + "".join(
        f"{doc}\tw{n}\tB-ARG0\n{doc}\truns\tB-V\n\n" for n, doc in enumerate(["a", "", "b"])
    )
    corpus = SRL.read(write("a.tsv", rows), ReadOptions(), "train")
    assert [example.document for example in corpus.examples] == ["group:a", "group:a", "group:b"]
    assert corpus.facts["group_column"] == "doc"


def test_in_python_the_predicate_is_in_brackets_or_tagged():
    examples = [SRL.example("", "Bo [won]"), SRL.example("", ["Bo", "[won]"]), SRL.example("", "Bo won", ("O", "B-V"))]
    assert {(each.input, each.focus) for each in examples} == {(("Bo", "won"), 1)}
    with pytest.raises(InputError, match="no predicate"):
        list(SRL.labelled_by(echo_focus, [SRL.example("", "Bo won")]))
    with pytest.raises(InputError, match="2 predicates"):
        SRL.example("", "[go] [on]")


def test_a_cut_keeps_the_predicate_and_whole_spans():
    example = SRL.example("", "Old Ana [left] to sell figs", EXPECTED[0][2])
    assert SRL.cut(example, 2) is None
    start = SRL.cut(example, 5)
    assert (start.input, start.focus, len(list(start.features["token_features"]))) == (WORDS[:3], 2, 3)


def test_each_kind_of_error_is_a_share_of_all():
    gold = SRL.example("", "a b c d e f g [h] i", ("B-A", "B-B", "I-B", "B-C", "B-C", "O", "B-D", "O", "B-E"))
    guess = Prediction(("B-A", "B-B", "O", "B-A", "O", "B-A", "O", "O", "O"), 1.0)
    scores = SRL.score(Records(SRL.records([gold], [guess])))
    assert [scores[f"{kind}_errors"] for kind in ("missed", "spurious", "boundary", "role")] == [
        3 / 6,
        1 / 6,
        1 / 6,
        1 / 6,
    ]
    assert scores["f1"] == 2 * 1 / (6 + 4)


@given(st.lists(st.tuples(*[st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])] * 2), min_size=1, max_size=9))
def test_every_wrong_span_is_in_exactly_one_error(pairs):
    gold, predicted = (spans_of(side) for side in zip(*pairs, strict=True))
    errors = span_errors(gold, predicted)
    paired = errors["boundary"] + errors["role"]
    assert errors["missed"] + paired == len(set(gold) - set(predicted))
    assert errors["spurious"] + paired == len(set(predicted) - set(gold))
    assert errors["role"] == sum(a[1:] == b[1:] and a.type != b.type for a in gold for b in predicted)


def test_a_users_file_trains_with_its_entity_column_and_predicts(deeplo, write):
    sentences = "".join(CONLL_2012.replace("Ana", f"Ana{n}").replace("Bo ", f"Bo{n} ") for n in range(8))
    data = ("task=srl", f"dataset.train={write('a.conll', sentences)}")
    assert "train: 24 predicates, 112 tokens" in deeplo("inspect", *data).out
    assert deeplo("inspect", *data, "--json").json["labels"] == {"ARG0": 24, "ARG1": 8, "ARGM-PRP": 8}
    assert "does not see which word is the predicate" in deeplo(*data, "model=char_bilstm").err
    entities = ("dataset.auxiliary.names.task=ner", "dataset.auxiliary.names.column=9", "strategy=multitask")
    (run,) = deeplo(
        *data, *entities, "model=highway_lstm", "model.hidden_size=8", "trainer.max_epochs=1", "--json"
    ).runs
    assert (run["status"], list(run["auxiliary"])) == ("done", ["names"])
    ran = deeplo("predict", f"run={run['path']}", f"input={write('new.txt', 'Bo [won]')}")
    assert ran.out.splitlines()[1] == "won\twon\tB-V"


def test_a_predicate_without_a_column_of_roles_is_unlabelled(write):
    corpus = SRL.read(write("a.txt", HALF_DONE), ReadOptions(), "train")
    assert (len(corpus.examples), [(each.input, each.focus) for each in corpus.unlabelled]) == (
        3,
        [(("Cy", "lost"), 1)],
    )


def test_a_paragraph_is_cut_into_sentences_that_keep_their_predicates(write):
    pool = SRL.read_unlabelled(write("a.txt", "Ana [left]. Then Bo [won] it.\n"), ReadOptions(), "pool").examples
    assert [(each.input, each.focus) for each in pool] == [
        (("Ana", "left", "."), 1),
        (("Then", "Bo", "won", "it", "."), 2),
    ]
