"""The formats of other programs. A library reads each, once its size is known to be sane."""

import io
import json
import os
import re
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from . import _limits
from ._delimited import decode
from ._labelled import read_labelled
from ._notes import Note, columns_left_out

_Reader = Callable[[Path, int, list[Note]], pd.DataFrame]
_UNREAD = {
    rb"SQLite format 3": "an SQLite database",
    rb"%PDF": "a PDF document",
    rb"\x89HDF": "an HDF5 file",
    rb"RD[XAB]\d\n|X\n\0\0\0[\2\3]": "a file of R's own",
    rb"\x80[\2-\5]": "a Python pickle",
    rb"ARROW1|FEA1": "a Feather file",
    rb"MATLAB \d": "a MATLAB file",
    rb"7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|.{257}ustar": "an archive of another kind",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "a web page or XML",
    rb"\x00\x01\x00\x00Standard (Jet|ACE)": "an Access database",
}


def reader_for(start: bytes, suffix: str) -> _Reader | None:
    """The reader for a file that starts like this; None for delimited text."""
    for mark, kind in _UNREAD.items():
        if re.match(mark, start, re.S):
            raise ValueError(
                f"It is {kind}, which fairnotes does not read. Save the table as CSV."
            )
    if start.startswith(b"PAR1") and suffix not in (".csv", ".tsv", ".txt"):
        return parquet
    for kind, found in {
        "dta": start.startswith(b"<stata_dta>") or suffix == ".dta",
        "sav": start.startswith((b"$FL2", b"$FL3")),
        "por": suffix == ".por",
        "sas7bdat": start[12:16] == b"\xc2\xea\x81\x60" or suffix == ".sas7bdat",
        "xport": start.startswith(b"HEADER RECORD*******LIB"),
    }.items():
        if found:
            return partial(read_labelled, kind)
    if suffix == ".arff" or re.search(rb"(?im)^@relation\s", start):
        return _arff
    return _json if re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"', start) else None


def parquet(path: Path, size: int | None, notes: list[Note]) -> pd.DataFrame:
    """A file, or a folder of them."""
    if not find_spec("pyarrow"):
        raise ValueError("Parquet needs pyarrow. Install it with `pip install pyarrow`.")
    import pyarrow as pa
    from pyarrow import parquet as pq

    try:
        files = pq.ParquetDataset(path, partitioning=None).files
        size = size or sum(Path(file).stat().st_size for file in files)
        parts = [pq.read_metadata(file) for file in files]
        _limits.check_table(sum(one.num_rows for one in parts), parts[0].num_columns, size)
        blocks = [one.row_group(i) for one in parts for i in range(one.num_row_groups)]
        _limits.check_bytes(sum(block.total_byte_size for block in blocks), size)
        # Each text is read once, however many rows repeat it, until we know what they add up to.
        schema = pq.read_schema(files[0])
        flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
        texts = [
            name for name in flat if re.search("string|binary", str(schema.field(name).type))
        ]
        plain = [name for name in texts if not pa.types.is_dictionary(schema.field(name).type)]
        # Polars also writes into its files the columns that name their folders.
        named = set(re.findall(r"([^/\\]+)=", os.path.relpath(files[0], path))) - {
            *schema.names
        }
        table = pq.read_table(
            path,
            read_dictionary=plain,
            columns=[*flat, *sorted(named)] if len(flat) < len(schema) else None,
            partitioning="hive" if named else None,
        )
        frame = table.to_pandas(ignore_metadata=True)
    except pa.ArrowException as error:
        raise ValueError(f"It cannot be read as Parquet: {error}") from None
    if nested := [name for name in schema.names if name not in flat]:
        notes.append(columns_left_out(nested, ": the cells hold lists or records"))
    held = [frame[name].value_counts() for name in texts]
    length = sum(len(text) * n for one in held for text, n in one.items())
    _limits.check_bytes(length // 4, size)
    unnamed = [name for name in frame if re.fullmatch(r"__index_level_\d+__", name)]
    result: pd.DataFrame = frame.astype(dict.fromkeys(plain, object)).drop(columns=unnamed)
    return result


def _arff(path: Path, size: int, notes: list[Note]) -> pd.DataFrame:
    from scipy.io import arff

    try:
        rows, about = arff.loadarff(io.StringIO(decode(path.read_bytes(), notes)))
    except (arff.ArffError, NotImplementedError, ValueError, StopIteration, IndexError) as why:
        raise ValueError(f"It cannot be read as ARFF ({why}). Save the table as CSV.") from None
    table = pd.DataFrame(rows).map(lambda one: one.decode() if isinstance(one, bytes) else one)
    return table.astype({name: "category" for name in about if about[name][0] == "nominal"})


def _json(path: Path, size: int, notes: list[Note]) -> pd.DataFrame:
    """An object for each person: one to a line, or all in a list."""
    text = decode(path.read_bytes(), notes).strip()
    try:
        if text[0] == "[":
            rows = json.loads(text)
        else:
            rows = [json.loads(line) for line in text.split("\n") if line.strip()]
        table = pd.DataFrame(rows, dtype=object).infer_objects()
    except (ValueError, TypeError, AttributeError, RecursionError):
        table = pd.DataFrame()
    if len(table) < 2:
        raise ValueError(
            "It looks like JSON, but not like an object for each person, one to a line or all in "
            "a list. Save it in that way, or as CSV."
        )
    return table
