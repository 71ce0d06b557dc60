"""The examples in the docstrings of the public names run, and print what they show."""

import doctest

import deeplo


def test_the_examples_of_the_public_names_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    for name in deeplo.__all__:
        for example in doctest.DocTestFinder().find(getattr(deeplo, name), name):
            runner.run(example)
    assert runner.tries > 0
    assert runner.failures == 0
