import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from setuptools import Distribution

import deeplo

ROOT = Path(__file__).parents[1]


def test_every_package_is_shipped(monkeypatch):
    monkeypatch.chdir(ROOT)
    distribution = Distribution()
    distribution.parse_config_files(["setup.cfg"])
    distribution.set_defaults()
    in_source = {".".join(path.parent.relative_to(ROOT / "src").parts) for path in ROOT.glob("src/**/__init__.py")}
    assert set(distribution.packages) >= in_source | {"deeplo.conf", "deeplo.experiments"}


def test_no_folder_of_source_is_crowded():
    sizes = Counter(path.parent for path in ROOT.glob("src/**/*.py") if path.name != "__init__.py")
    assert {folder: size for folder, size in sizes.items() if size > 16} == {}


def test_public_names_exist_and_are_documented():
    documented = set(re.findall(r"`deeplo\.(\w+)", (ROOT / "docs/public.md").read_text()))
    documented -= {"plugins", "models"}  # which are groups of entry points
    assert documented == set(deeplo.__all__)
    assert all(getattr(deeplo, name) for name in documented)


def imported_by(code):
    program = f"import sys\n{code}\nprint(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", program], capture_output=True, check=True, text=True).stdout.split()
    )


def test_help_imports_nothing_heavy():
    assert not imported_by("from deeplo.cli.main import main; main(['--help'])") & {"numpy", "hydra", "rich"}


def test_listing_and_a_crf_import_no_torch():
    code = "from deeplo.cli.main import main; main(['list'])\n"
    code += "import deeplo.runner.workers.worker\n"
    code += "from deeplo.models.tagging.crf.learner import Crf; deeplo.check_learner(Crf(), 'pos')"
    assert not imported_by(code) & {"torch", "sklearn", "transformers"}
