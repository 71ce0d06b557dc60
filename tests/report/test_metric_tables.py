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
