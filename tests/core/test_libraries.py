import importlib.util

import pytest

from deeplo import InputError
from deeplo.core.system.libraries import require_library


def test_a_missing_library_gives_the_line_that_installs_its_whole_extra(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install transformers, or .*\[transformers\]"):
        require_library("tokenizers")
