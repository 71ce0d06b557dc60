import json

from deeplo.config.experiment import TableSpec
from deeplo.report.details import listing_table
from deeplo.report.experiments.tables import _Tabulation
from deeplo.store.finished import FinishedRun
from deeplo.store.runs import DIAGNOSTICS

EXPERIMENT = """
title: Mine
dimensions: [model]
paired_by: []
baseline: {model: crf}
scales:
  quick: {grids: [{task: srl, dataset: toy, dataset.sentences: 8, model: crf}]}
tables:
  - {title: Metrics, rows: quantity, quantities: [recall, precision], columns: [model]}
  - {title: Mixed up, shows: Confusions}
"""


def test_a_page_can_have_a_row_for_each_metric_and_the_confusions(deeplo, write, tmp_path):
    folder = write("mine/experiments/roles/experiment.yaml", EXPERIMENT).parent
    write(folder / "paper.csv", "quantity,model,value\nprecision,crf,0.123\n")
    (run,) = deeplo("-m", "--config-dir", tmp_path / "mine", "experiment=roles", "record=true", "--json").runs
    scores, page = run["metrics"]["test"], (folder / "README.md").read_text()
    assert f"| recall | {scores['recall']:.3f} |\n| precision | {scores['precision']:.3f} (0.123) |" in page
    assert "| B-ARG0 |" in page.partition("Mixed up")[2]


def test_scores_are_tabled_and_plotted_over_parameters():
    def run(system, state, parameters, error):
        result = {"path": "", "seed": 1, "primary": "error", "higher_is_better": False}
        metrics = {"test": {"parameters": parameters, "error": error}}
        return FinishedRun(result | {"axes": {"system": system, "state": state}, "metrics": metrics})

    runs = [run("gru", "8", 2000, 0.5), run("lrd", "8", 1000, 0.25), run("lrd", "16", 2000, 0.0002)]
    quantities, columns = ("parameters", "score"), ("system", "state")
    spec = TableSpec(title="", rows="quantity", quantities=quantities, columns=columns, transposed=True, plot="log")
    tabulation = _Tabulation(spec, (), (), runs)
    assert tabulation.table().header == ["system, state", "parameters", "score"]
    assert tabulation.table().rows[1:] == [["lrd 8", "1,000", "0.250"], ["lrd 16", "2,000", "0.00020"]]
    assert tabulation.lines() == {"gru": [(2000, 0.5)], "lrd": [(1000, 0.25), (2000, 0.0002)]}


def test_a_training_curve_is_named_for_its_metric_and_names_are_not_plotted(write):
    points = [{"type": "point", "curve": "stop", "step": n, "values": {"main": n / 10}} for n in (1, 2)]
    result = {"path": write(DIAGNOSTICS, json.dumps(points)).parent, "seed": 1, "axes": {"system": "gru"}}
    runs = [FinishedRun(result | {"primary": "f1", "higher_is_better": True, "metrics": {"test": {"f1": 0.5}}})]
    curve = _Tabulation(TableSpec(title="", rows="step", quantity="stop/main", columns=("system",)), (), (), runs)
    assert curve.axis_names() == ("epoch", "f1 on the stopping examples")
    assert curve.table().header == ["epoch", "gru"]
    by_name = _Tabulation(TableSpec(title="", rows="system", plot="linear"), (), (), runs)
    assert (by_name.axis_names(), by_name.lines()) == (("system", "test f1"), {})


def test_words_after_numbers_are_still_set_as_text():
    listing = {"name": "", "caption": "", "header": ["word", "count", "nearest"], "rows": [["a", 1, "an, the"]]}
    assert listing_table(listing).text_columns == 3
