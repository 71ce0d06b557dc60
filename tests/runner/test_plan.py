import inspect
import shutil
from pathlib import Path

import pytest
from omegaconf import OmegaConf

from deeplo import InputError
from deeplo.config.build import locate
from deeplo.config.compose import Configs
from deeplo.runner.plan import compose_all, make_plan, split_overrides

CONFIGS = Configs([Path(__file__).parents[1] / "plugins"])
TOY = ["task=pos", "dataset=toy"]


def jobs(*arguments):
    return make_plan(arguments, True, CONFIGS).jobs


def composed(*arguments):
    return [each.config for _, each in compose_all(split_overrides(arguments, True, CONFIGS)[0], CONFIGS)]


def class_default(_node_):
    block = _node_._get_parent()
    if "_target_" in block:
        value = inspect.signature(locate(block._target_)).parameters[_node_._key()].default
    else:
        value = getattr(class_default(block), _node_._key())
    return list(value) if isinstance(value, tuple) else value


@pytest.mark.parametrize(
    "arguments",
    [
        "task=ner dataset=hausa seed=0 dataset.size=100",
        "task=pos model=char_bilstm trainer.max_epochs=3 model.schedule={patience:2} model.noise=1e-2",
        "task=pos strategy=rounds strategy@strategy.inner=ending_vectors strategy.rounds=5 model.c2=${strategy.rounds}",
        "task=pos +model.extra.depth=[1,2] out=runs/${dataset.sample}_${seed} dataset.train='a,b.tsv' dry_run=true",
    ],
)
def test_configs_equal_hydras_own(arguments):
    OmegaConf.register_new_resolver("default", class_default, replace=True)
    expected = OmegaConf.masked_copy(
        config := CONFIGS.load("config", arguments.split()), [k for k in config if k != "hydra"]
    )
    assert composed(*arguments.split()) == [OmegaConf.to_container(expected, resolve=True)]


@pytest.mark.parametrize("key", ["strategy/inner", "strategy.inner", "strategy@strategy.inner"])
def test_strategies_nest_under_every_spelling(key):
    (config,) = composed("task=pos", "strategy=rounds", f"{key}=more_confident", "strategy/inner/second=char_bilstm")
    assert config["strategy"]["inner"]["second"]["_target_"].endswith("CharBilstm")
    assert config["strategy"]["inner"]["inner"]["model"]["_target_"].endswith("Crf")


def test_a_sweep_is_the_product_of_its_axes():
    planned = jobs(*TOY, "dataset.size=10,20", "seed=range(0,3)")
    assert [(job.axes["dataset.size"], job.seed) for job in planned] == [
        (size, n) for size in ("10", "20") for n in range(3)
    ]
    assert len({job.id for job in planned}) == 6


def test_a_key_applies_to_the_choices_that_have_it():
    planned = jobs(*TOY, "model=majority,crf", "model.c2=1,2")
    assert [job.label for job in planned] == ["model=majority", "model=crf model.c2=1", "model=crf model.c2=2"]


@pytest.mark.parametrize(
    "name",
    [
        "yorùbá (1).tsv",
        "o'odham.tsv",
        "a=3.tsv",
        "a,b.tsv",
        "[1].tsv",
        "${x}.tsv",
        "2020",
        "a b.tsv",
        "#.tsv",
        "\udcff.tsv",
    ],
)
def test_any_file_name_is_taken_as_the_shell_passes_it(name, tagged, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tagged(name)
    assert [job.setup.config["dataset"]["train"] for job in jobs("task=pos", f"dataset.train={name}")] == [Path(name)]


@pytest.mark.parametrize(
    "path", [r"\\server\share\runs", r"C:\Mes données\ (1)\new", "C:\\runs\\", r"\\?\C:\runs", r"..\=a\ b", "été 2"]
)
def test_a_windows_path_is_kept_whole_alone_in_a_sweep_and_in_a_list(path):
    def values(text):
        (override,), _ = split_overrides([f"dataset.train={text}"], True, Configs([]))
        return [value.parsed for value in override.values]

    assert values(path) == [path]
    assert values(f"{path},b.tsv") == [path, "b.tsv"]
    assert values(f"[{path}, b.tsv]") == [[path, "b.tsv"]]


def test_a_sweep_over_awkward_file_names(tagged, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    files = [tagged("a.tsv"), tagged("yorùbá (1).tsv")]
    planned = jobs("task=pos", "dataset.train=~/a.tsv,yorùbá (1).tsv")
    assert [job.setup.config["dataset"]["train"].absolute() for job in planned] == files


@pytest.mark.parametrize("language", ["no", "nan", "inf", "007", "on"])
def test_a_language_code_stays_text(language):
    assert jobs(*TOY, f"dataset.language={language}")[0].setup.config["dataset"]["language"] == language


def test_the_id_hashes_content_and_what_affects_the_result(tagged, tmp_path):
    def run_id(path, *arguments):
        return jobs("task=pos", f"dataset.train={path}", *arguments)[0].id

    path = tagged()
    original = run_id(path)
    copy = shutil.copy(path, tmp_path / "copy.tsv")
    assert run_id(copy, "out=elsewhere", "workers=1", "hydra/launcher=basic", "trainer.max_epochs=2") == original
    assert run_id(path, "model.c2=1") == run_id(path, "model.c2=1.0") != original
    assert run_id(path, "seed=0") != original
    assert run_id(path, "model=char_bilstm") != run_id(path, "model=char_bilstm", "trainer.max_epochs=2")
    assert run_id(tagged(sentences=41)) != original


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("dataset=toy", "task=pos"),
        ("task=pso", "Did you mean pos?"),
        ("task=pos", "dataset.train=FILE"),
        ("task=pos dataset=mine.tsv", "write dataset.train=mine.tsv"),
        ("task=pos dataset=toy embeddings=glove.txt", "embeddings=file embeddings.path=glove.txt"),
        ("task=pos modle=crf", "Did you mean model"),
        ("task=pos dataset=toy model=cfr", "Did you mean crf"),
        ("task=pos dataset.trian=x", "Did you mean dataset.train"),
        ("task=pos dataset=toy max_epochs=3", "Did you mean trainer.max_epochs?"),
        ("task=pos dataset=toy model=crf,majority model.c3=1", "model.c2"),
        ("task=pos dataset=toy +model.c3=1", "There is no setting model.c3"),
        ("task=pos dataset=toy strategy=rounds strategy/inner=supervized", "Did you mean supervised"),
        ("task=pos dataset=toy dataset.sample=frist", "Did you mean first"),
        ("task=pos dataset=toy dataset.size=many", "dataset.size must be a whole number"),
        ("task=pos dataset=toy dataset.size=0", "dataset.size must be at least 1"),
        ("task=pos dataset=toy model.c2=nan", "model.c2 must be a number"),
        ("task=pos dataset=toy seed=1.5", "seed must be a whole number"),
        ("task=pos dataset=toy seed=true", "seed must be a whole number"),
        ("task=pos dataset=toy trainer.max_epochs=0", "trainer.max_epochs must be at least 1"),
        ("task=pos dataset=toy seed=range(0,1000000000000)", "limit of 100,000 runs"),
        ("task=pos dataset=toy seed=range(3,3)", "gives no values"),
        ("task=pos dataset=toy seed=range(0,", "Check its brackets"),
        ("task=pos dataset=toy workers=1,2", "workers cannot be swept"),
        ("task=pos dataset=toy out=${nowhere}", "out cannot be resolved"),
        ("task=pos dataset=hausa", "has labels for ner"),
        ("task=pos dataset=ud", "needs dataset.language"),
        ("task=pos dataset=ud dataset.language=nan", "no treebank for dataset.language=nan"),
        (
            "task=pos dataset=toy strategy=rounds model=crf",
            "strategy=rounds with model=crf needs a model that can continue",
        ),
        ("task=pos dataset=toy workers=0", "workers must be at least 1"),
        ("task=pos dataset.train=nowhere.tsv", "nowhere.tsv: There is no such file"),
    ],
)
def test_wrong_settings_are_explained(arguments, said):
    with pytest.raises(InputError) as raised:
        jobs(*arguments.split())
    assert said in str(raised.value)


def test_several_values_need_the_multirun_flag():
    with pytest.raises(InputError, match="Add -m"):
        make_plan([*TOY, "seed=1,2"], False, CONFIGS)


@pytest.mark.parametrize(("task", "network"), [("ner", "char_bilstm"), ("classification", "fasttext")])
def test_with_no_model_named_every_run_gets_one_that_the_strategy_can_take(task, network, tagged):
    arguments = [f"task={task}", "dataset=toy", "strategy=supervised,multitask", f"dataset.auxiliary={tagged()}"]
    plan = make_plan(arguments, True, CONFIGS)
    assert [job.setup.choices["model"] for job in plan.jobs] == [network] * 2
    assert plan.notes[0].startswith(f"Using model={network}")


def test_a_sweep_leaves_out_a_refused_pairing_and_says_so():
    sweep = ["model=crf,char_bilstm", "strategy=supervised,multitask", "strategy.from_text=autoencoding"]
    plan = make_plan([*TOY, *sweep], True, CONFIGS)
    assert len(plan.jobs) == 3
    assert plan.notes == ["Left out: strategy=multitask with model=crf needs a model that is a network."]


def test_an_input_that_no_run_uses_is_said(tagged):
    notes = make_plan([*TOY, "model=hmm", "embeddings=svd", f"dataset.auxiliary={tagged()}"], True, CONFIGS).notes
    assert [note.partition(":")[0] for note in notes] == ["No run uses embeddings", "No run uses dataset.auxiliary"]


@pytest.mark.parametrize("strategy", ["supervised", "rounds"])
def test_a_refusal_that_is_the_models_own_names_no_strategy(strategy):
    with pytest.raises(InputError, match=r"^model=tfidf is made for"):
        jobs(*TOY, "model=tfidf", f"strategy={strategy}")


@pytest.mark.parametrize(
    ("scale", "said"),
    [("{grid: []}", "needs grids"), ("null", "needs grids"), ("{grids: []}", "No run of this experiment fits")],
)
def test_an_experiment_without_runs_is_explained(write, tmp_path, scale, said):
    text = f"{{title: Mine, dimensions: [], paired_by: [], baseline: {{}}, scales: {{quick: {scale}}}}}"
    write("experiments/mine/experiment.yaml", text)
    configs = Configs([tmp_path])
    with pytest.raises(InputError, match=said):
        list(compose_all(split_overrides(["experiment=mine"], True, configs)[0], configs))


@pytest.mark.parametrize(
    "arguments",
    [
        "model.c2=-1",
        "model.c2=much",
        "trainer.learning_rate=0",
        "model=pretrained model.encoder=''",
        "strategy=self_training strategy.rounds=-1",
        "model=char_bilstm model.schedule.batch_size=0",
    ],
)
def test_an_error_about_a_setting_has_its_whole_key(arguments):
    with pytest.raises(InputError) as raised:
        jobs(*TOY, *arguments.split())
    assert raised.value.key == arguments.split()[-1].partition("=")[0]
    assert raised.value.message.startswith(f"{raised.value.key} ")


def test_a_thousand_seeds_share_one_setup():
    planned = jobs(*TOY, "seed=range(0,1000)")
    assert len({job.id for job in planned}) == 1000
    assert len({id(job.setup) for job in planned}) == 1
