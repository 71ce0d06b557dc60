"""What a distilled model gave up, and the speed that it gained."""

from collections.abc import Iterator

from deeplo.core.errors import amount
from deeplo.report.tables import Table, number, signed, size_of
from deeplo.report.writing.wording import metric_name
from deeplo.store.runs import Result

_LEAST_GAIN = 1.5  # times the speed; less is within the noise of so short a timing


def trade_table(result: Result) -> Table:
    about, primary = result["distilled"], result["primary"]
    scores = {"teacher": about["teacher_metrics"], "student": next(iter(result["metrics"].values()), None)}
    rows = [[name, number(own and own[primary]), f"{about['speed'][name]:,.0f}"] for name, own in scores.items()]
    if about["alone_metrics"]:
        rows.append(["the student's model on your labels alone", number(about["alone_metrics"][primary]), ""])
    header = ["", metric_name(primary), f"{size_of(about['raw'])[0]} a second"]
    return Table(header, rows, caption=" ".join(_sentences(result)), title="Teacher and student")


def _sentences(result: Result) -> Iterator[str]:
    about = result["distilled"]
    yield f"The teacher labelled {amount(about['raw'])}."
    if (times := about["speed"]["student"] / about["speed"]["teacher"]) < _LEAST_GAIN:
        yield "The student is hardly faster, if at all, so you may as well keep the teacher."
    else:
        yield f"The student is {times:,.{0 if times >= 10 else 1}f} times as fast, without reading and writing files."
    if (difference := about["difference"]) is None:
        yield "There are no labels to score them on. Give some as dataset.test."
    else:
        (split,) = result["metrics"]
        scored = f"On {amount(result['counts'][split])} that neither learnt from,"
        change = f"its {metric_name(result['primary'])} differs from the teacher's by {signed(difference['value'])}"
        if difference["low"] is None:
            advice = (
                "More labels as dataset.test would" if split == "test" or "folds" in result else "dataset.folds=5 may"
            )
            yield f"{scored} {change}, but these are too few or too easy to tell the two apart. {advice} show more."
        else:
            yield f"{scored} {change} (95% interval {signed(difference['low'])} to {signed(difference['high'])})."
    if "folds" in result:
        yield "For this, both were fitted again in each fold."
    if about["is_refitted"]:
        yield "The teacher is a new fit of the kept model's technique, as the labelled or scored examples changed."
