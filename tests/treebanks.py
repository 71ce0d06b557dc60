"""Made-up sentences with every field of CoNLL-U, and the UD validator's verdict on a file's format."""

import io
from pathlib import Path


def sentence(name, noun, tagged=True):
    tags = ["ADP", "DET", "NOUN"] if tagged else "___"
    return (
        f"# sent_id = {name}\n# text = zum {noun}\n# text_en = to the {noun} = here\n"
        "1-2\tzum\t_\t_\t_\t_\t_\t_\t_\t_\n"
        f"1\tzu\tzu\t{tags[0]}\tAPPR\t_\t3\tcase\t3:case\t_\n"
        f"2\tdem\tder\t{tags[1]}\tART\tCase=Dat|Number=Sing\t3\tdet\t3:det\t_\n"
        "2.1\tgroßen\tgroß\tADJ\t_\t_\t_\t_\t3:amod\t_\n"
        f"3\t{noun}\t_\t{tags[2]}\tNN\tCase=Dat\t0\troot\t0:root\tGloss={noun}\n\n"
    )


TREEBANK = "".join(sentence(f"old-{noun}", noun) for noun in ("Fest", "Haus", "Markt"))


def validation_errors(path):
    """Level 1 is the format. Of level 2, which also wants a tree, only the errors about metadata count."""
    from udtools import Validator

    state = Validator(lang="ud", level=2, output=io.StringIO(), max_store=1000).validate_files([str(Path(path))])
    errors = state.error_tracker
    return [error.testid for error in errors if error.level == 1 or error.testclass.name == "METADATA"]
