import re
from pathlib import Path

from deeplo.report.savings import savings_tables
from deeplo.store.finished import FinishedRun

ACTIVE = ("task=pos", "dataset=toy", "strategy=active", "strategy.rounds=2", "strategy.query_size=30", "workers=1")


def run(system, query, seed, scores):
    rounds = [
        {"round": n, "query": query, "train": {"examples": 100 * (n + 1)}, "metrics": {"test": {"f1": score}}}
        for n, score in enumerate(scores)
    ]
    result = {"path": "", "axes": {"system": system}, "seed": seed, "choices": {}, "rounds": rounds, "primary": "f1"}
    last = {"metrics": rounds[-1]["metrics"], "counts": {"train": rounds[-1]["train"]}, "higher_is_better": True}
    return FinishedRun(result | last)


def test_each_query_is_set_against_the_random_run_with_its_own_first_round():
    runs = [
        run("weak", "random", 1, [0.1, 0.1, 0.1, 0.2]),
        run("plain", "random", 1, [0.5, 0.6, 0.7, 0.75]),
        run("plain", "random", 2, [0.4, 0.5, 0.6, 0.625]),
        run("good", "a", 1, [0.5, 0.625, 0.75, 0.9]),
        run("good", "a", 2, [0.4, 0.75, 0.8, 0.8]),
        run("good", "a", 3, [0.0, 0.0, 0.0, 0.0]),
        run("bad", "b", 1, [0.5, 0.5, 0.5, 0.5]),
        run("alone", "c", 1, [0.3, 0.9, 0.9, 0.9]),
    ]
    (table,) = savings_tables(runs, ["system"], suggests=False)
    assert table.rows == [
        ["good", "2", "0.850", "0.688", "400", "200", "200 to 300", "50%"],
        ["bad", "1", "0.500", "0.750", "400", "never", "never", "–"],
    ]


def test_a_lone_run_starts_from_a_few_labels_and_says_how_to_get_the_saving(deeplo):
    alone = deeplo(*ACTIVE)
    assert re.search(r"diverse +200 ", alone.out)
    swept = deeplo(*ACTIVE, *re.search("add: (.*)", alone.out)[1].split(), "seed=1", "--json")
    page = Path(swept.json["report"]).read_text()
    assert "Labels saved" in swept.err
    assert {"Labels saved", "Learning curves"} <= set(re.findall("<h2>(.*?)</h2>", page))
    assert re.search(r"<li>200 tokens[^<]*, and then what was asked for;", page)
