"""What a distilled model gave up, and the speed that it gained."""

from deeplo.core.errors import amount
from deeplo.report.tables import Table, number, signed, size_of
from deeplo.report.writing.wording import metric_name
from deeplo.store.runs import Result


def trade_table(result: Result) -> Table:
    about, metric = result["distilled"], metric_name(result["primary"])
    speed, difference = about["speed"], about["difference"]
    scores = {"teacher": about["teacher_metrics"], "student": next(iter(result["metrics"].values()), None)}
    rows = [[name, number(own and own[result["primary"]]), f"{speed[name]:,.0f}"] for name, own in scores.items()]
    times = speed["student"] / speed["teacher"]
    caption = f"The teacher labelled {amount(about['raw'])}. On that text, the student is "
    caption += f"{times:,.{0 if times >= 10 else 1}f} times as fast, without reading and writing files. "
    if difference is None:
        caption += "There are no labels to score them on. Give some as dataset.test."
    else:
        (split,) = result["metrics"]
        caption += f"Its {metric} differs by {signed(difference['value'])}"
        if difference["low"] is not None:
            caption += f" (95% interval {signed(difference['low'])} to {signed(difference['high'])})"
        caption += f", on {amount(result['counts'][split])} that neither learnt from."
        if "folds" in result:
            caption += " For this, both were fitted again in each fold."
    header = ["", metric, f"{size_of(about['raw'])[0]} a second"]
    return Table(header, rows, caption=caption, title="Teacher and student")
