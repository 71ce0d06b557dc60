"""Writing what may follow each input."""

from collections.abc import Iterable
from pathlib import Path

from deeplo.formats.output import json_line, one_line, output_extension, rounded, text_output
from deeplo.formats.tables.csv_style import CsvStyle
from deeplo.formats.tables.table_output import table_output
from deeplo.tasks.language_modelling.forecast import Forecast, IconForecast
from deeplo.tasks.prediction_rows import OUTPUT_EXTENSIONS

_FIELDS = ("input", "prediction", "confidence", "candidates")


def write_forecasts(
    forecasts: Iterable[tuple[str, Forecast | IconForecast]], output: Path | None, style: CsvStyle
) -> int:
    """Write a row for each input, and return how many. Plain text has only the likeliest item."""
    extension = output_extension(output, OUTPUT_EXTENSIONS, default=".tsv")
    written = 0
    if extension in (".txt", ".jsonl"):
        with text_output(output) as stream:
            for text, made in forecasts:
                candidates = [
                    candidate._asdict() | {"probability": rounded(candidate.probability)}
                    for candidate in made.candidates
                ]
                fields = dict(zip(_FIELDS, (text, made.label, rounded(made.confidence), candidates), strict=True))
                stream.write(json_line(fields) if extension == ".jsonl" else one_line(str(made.label)) + "\n")
                written += 1
        return written
    with table_output(output, _FIELDS, style) as write:
        for text, made in forecasts:
            listed = " | ".join(f"{item} {chance:.3f}" for *_, item, chance in made.candidates)
            write([text, str(made.label), rounded(made.confidence), listed])
            written += 1
    return written
