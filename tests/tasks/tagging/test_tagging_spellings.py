"""One small corpus, in the many ways that people and tools write it."""

import json
from pathlib import Path

import pytest

from deeplo import load
from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.tasks import task_named

POS, NER = task_named("pos"), task_named("ner")
TEXT = """\
Ana/B-PER Ruiz/I-PER left/O Lyon/B-LOC ./O
the/O Museum/B-ORG of/I-ORG Lyon/I-ORG is/O shut/O
nobody/O came/O
Omar/B-PER saw/O Fez/B-LOC"""
SENTENCES = [tuple(zip(*(item.split("/") for item in line.split()), strict=True)) for line in TEXT.splitlines()]


def lines(template, before="", respell=str, sentences=SENTENCES):
    """A line for each word. `inner` is the tag of a span that is nested in another."""
    blocks = []
    for words, tags in sentences:
        rows = [
            template.format(
                n=n, word=word, tag=respell(tag), inner="B-LOC" if (word, tag) == ("Lyon", "I-ORG") else "O"
            )
            for n, (word, tag) in enumerate(zip(words, tags, strict=True), 1)
        ]
        blocks.append(before + "\n".join(rows) + "\n\n")
    return "".join(blocks)


def conllu(misc="_", upos="X", more="", **options):
    return lines("\t".join(["{n}", "{word}", "_", upos, *"_____", misc]) + more, **options)


def read(task, path, **options):
    return task.read(path, ReadOptions(**options), "train")


def pairs(corpus):
    return [(example.input, example.label) for example in corpus.examples]


SPELLINGS = {
    "nested after": lines("{n}\t{word}\t{tag}\t{inner}"),
    "nested before": lines("{n}\t{word}\t{inner}\t{tag}"),
    "comments with tabs": lines("{n}\t{word}\t{tag}\t{inner}", before="#\tbulletin\t[1999]\t\n"),
    "comments under a header": "TOKEN\tNE-COARSE-LIT\tNE-NESTED\n" + lines("{word}\t{tag}\t{inner}", "# date = 1999\n"),
    "comment in a sentence": lines("{word}\t{tag}").replace("left", "# checked twice\nleft"),
    "IO": lines("{word}\t{tag}", respell=lambda tag: tag.rpartition("-")[2]),
    "suffixes": lines("{word}\t{tag}", respell=lambda tag: "-".join(tag.split("-")[::-1])),
    "underscores": lines("{word}\t{tag}", respell=lambda tag: tag.replace("-", "_")),
    **{
        f"outside is {name}": lines("{word}\t{tag}", respell=lambda tag, name=name: name if tag == "O" else tag)
        for name in ("0", "o", "_", "-", "OUT", "Other")
    },
    "title": "Names in the news\t\n\t\n" + lines("{word}\t{tag}"),
    "doubled tabs": lines("{word}\t\t{tag}"),
    "doubled spaces": lines("{word}  {tag}"),
    "attribute": conllu("NER={tag}"),
    "bare item": conllu("{tag}|SpaceAfter=No"),
    "eleventh column": conllu(more="\t{tag}"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_spans(write, spelling):
    corpus = read(NER, write("a.txt", SPELLINGS[spelling]))
    assert (pairs(corpus), corpus.unlabelled) == (SENTENCES, ())


def test_a_label_may_hold_a_space(write):
    corpus = read(
        NER, write("a.conll", lines("{word} -X- _ {tag}", respell=lambda tag: tag.replace("LOC", "Big city")))
    )
    assert NER.label_counts(corpus.examples) == {"PER": 2, "Big city": 2, "ORG": 1}


def test_sentence_numbers_may_start_again_in_each_document(write):
    rows = [f"{doc},{n},{word},X" for doc in "ab" for n in (1, 2) for word in ("one", f"{doc}{n}")]
    examples = read(POS, write("a.csv", "\n".join(["doc_id,sentence_id,token,upos", *rows]))).examples
    assert [example.input[1] for example in examples] == ["a1", "a2", "b1", "b2"]
    assert examples[0].document == examples[1].document != examples[2].document


@pytest.mark.parametrize(
    ("task", "text"),
    [
        (NER, conllu("NER={tag}") + conllu()),
        (NER, lines("{word}\t{tag}") + lines("{word}\t")),
        (POS, conllu() + conllu(upos="_")),
        (POS, lines("{word}\tX") + lines("{word}\t")),
        (POS, "token,tag\n" + lines("{word},X") + lines("{word},")),
    ],
    ids=range(5),
)
def test_sentences_without_tags_are_unlabelled_text(write, task, text):
    corpus = read(task, write("a.txt", text))
    assert [each.input for each in corpus.examples] == [each.input for each in corpus.unlabelled]
    assert (len(corpus.unlabelled), corpus.unlabelled[0].labels) == (4, {})
    assert any("unlabelled text: 4" in notice.message for notice in corpus.notices)


def test_a_partly_tagged_sentence_is_unlabelled(write):
    corpus = read(POS, write("a.conllu", conllu().replace("Ruiz\t_\tX", "Ruiz\t_\t_")))
    assert (len(corpus.examples), corpus.unlabelled[0].input, corpus.notices[0].line) == (3, SENTENCES[0][0], 2)


def test_a_file_without_any_tag_names_the_key(write):
    with pytest.raises(InputError) as caught:
        read(POS, write("a.conllu", conllu(upos="_")))
    assert (caught.value.key, caught.value.line) == ("dataset.label_column", 1)


@pytest.fixture
def predict(deeplo, write):
    """Train a tagger on a file, and tag a text with it."""

    def predict(train, text, output="out.jsonl", *keys):
        (run,) = deeplo("task=pos", "model=majority", f"dataset.train={train}", "--json").runs
        ran = deeplo("predict", f"run={run['path']}", f"input={write('new.txt', text)}", f"output={output}", *keys)
        assert ran.status == 0, ran.err
        predict.model = load(run["path"])
        return Path(output).read_text()

    return predict


def inputs(jsonl):
    return [json.loads(line)["input"] for line in jsonl.splitlines()]


NOUNS = ["perro", "barco", "viento", "rey", "lobo", "tren", "humo", "eco", "toro", "hijo", "sol", "pez"]


def test_marks_that_are_letters_in_training_stay_in_words(predict, write):
    train = write("a.tsv", "".join(f"ti:\tN\n{noun}?\tV\n\n" for noun in NOUNS))
    assert inputs(predict(train, "su: na?\n")) == [["su:", "na?"]]
    assert len(predict.model.predict(["su: na?"])[0].label) == 2


def test_contractions_are_split_under_a_range_line(predict, write):
    rows = ["1\t{}\t_\tNOUN", "2-3\tal\t_\t_", "2\ta\t_\tADP", "3\tel\t_\tDET", "4\tmar\t_\tNOUN"]
    block = "".join(row + "\t_" * 6 + "\n" for row in rows) + "\n"
    written = predict(write("a.conllu", "".join(map(block.format, NOUNS))), "gato al mar\n", "out.conllu")
    cells = [line.split("\t") for line in written.splitlines() if "\t" in line]
    assert [(row[0], row[1]) for row in cells] == [("1", "gato"), ("2-3", "al"), ("2", "a"), ("3", "el"), ("4", "mar")]


@pytest.fixture
def sentences_with_stops(write):
    return write("a.tsv", "".join(f"El\tDET\n{noun}\tNOUN\nvino\tVERB\n.\tPUNCT\n\n" for noun in NOUNS))


def test_a_paragraph_is_cut_into_sentences(predict, sentences_with_stops):
    paragraph = "El gato vino. El rey vino. El mar vino. El pan vino.\n"
    assert [len(words) for words in inputs(predict(sentences_with_stops, paragraph))] == [4] * 4
    assert predict(sentences_with_stops, paragraph, "out.txt").count("\n") == 1
    assert len(inputs(predict(sentences_with_stops, paragraph, "one.jsonl", "dataset.tokenize=punctuation"))) == 1


def test_the_pool_is_split_as_the_training_file_is(deeplo, write):
    def tokens(train):
        keys = (f"dataset.train={write('a.tsv', train)}", f"dataset.unlabelled={write('raw.txt', 'su: na?')}")
        return deeplo("inspect", "task=pos", *keys, "--json").json["counts"]["unlabelled"]["tokens"]

    assert tokens("".join(f"ti:\tN\n{noun}?\tV\n\n" for noun in NOUNS)) == 2
    assert tokens("".join(f"ti\tN\n:\tP\n{noun}\tV\n?\tP\n\n" for noun in NOUNS)) == 4
