"""What kind of file this is, by its first bytes."""

import os
import re
import zipfile
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePath

from chimap.errors import InputError, check_choice
from chimap.files.file import File
from chimap.files.opening import GZIP, local_path, name_of, opened, parsing

NOUNS = {
    "text": "text file",
    "workbook": "workbook",
    "parquet": "Parquet file",
    "feather": "Feather file",
    "spss": "file of SPSS data",
    "stata": "file of Stata data",
    "mtx": "Matrix Market file",
    "npz": "SciPy npz file",
}
_EXTENSIONS = {
    "text": (".csv", ".tsv", ".txt"),
    "workbook": (".xlsx", ".xls", ".ods", ".xlsm", ".xlsb"),
    "parquet": (".parquet", ".pq"),
    "feather": (".feather", ".arrow"),
    "spss": (".sav", ".zsav"),
    "stata": (".dta",),
    "mtx": (".mtx",),
    "npz": (".npz",),
}
_SIGNATURES = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "feather": rb"ARROW1\0|FEA1\0",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "spss": rb"\$FL[23]",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "mtx": rb"%%MatrixMarket",
    "a sheet of Excel 4 or earlier": rb"\x09[\x00\x02\x04][\x04\x06]\x00",
    "zip": rb"PK\x03\x04",
    "a PDF document": rb"%PDF-",
    "a web page or XML": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"',
}
_USERS = {
    "sheet": {"workbook"},
    "encoding": {"text", "spss", "stata"},
    "delimiter": {"text"},
    **{option: {"text", "workbook"} for option in ("cells", "table", "header")},
    "value_labels": {"spss", "stata"},
    "weighted": {"spss"},
    "transpose": set(NOUNS),
    **{
        option: set(NOUNS) - {"mtx", "npz"}
        for option in ("decimal", "empty", "case", "na", "labels", "recode", "repeats", "only")
    },
}
"""The formats that have a use for each option. Those with types of their own may still hold numbers as text."""

TABLE_OPTIONS = ("empty", "table", "labels", "recode", "repeats", "transpose")


def format_of(file: File) -> str:
    """One of the keys of `NOUNS`. A missing, empty or mislabelled file is an error, as is a senseless option."""
    name = name_of(file)
    with opened(file) as handle:
        start = handle.read(4096)
    if len(start) < 4096 and not start.strip(b" \t\r\n\xef\xbb\xbf\xff\xfe"):
        raise InputError("empty_file", source=name)
    kind = next((known for known, signature in _SIGNATURES.items() if re.match(signature, start)), "text")
    if kind not in ("text", "mtx"):
        with open(local_path(file), "rb") as packed:
            if packed.read(2) == GZIP:
                raise InputError("gzipped", source=name)
    if kind == "zip":
        kind = _zipped(file)
    elif kind == "text" and len(re.findall(rb"[\x01-\x08\x0e-\x19]", start)) > len(start) / 50:
        # Half the bytes of Greek or Cyrillic in UTF-16 are control codes.
        kind = "text" if file.encoding or start.startswith((b"\xff\xfe", b"\xfe\xff")) else "binary data"
    if kind not in NOUNS:
        raise InputError("foreign_format", source=name, kind=kind)
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    claimed = next((known for known, suffixes in _EXTENSIONS.items() if suffix in suffixes), kind)
    if claimed != kind and (claimed, kind) != ("text", "mtx"):
        raise InputError("misnamed", source=name, claimed=NOUNS[claimed], kind=NOUNS[kind], suffix=_EXTENSIONS[kind][0])
    check_choice("empty", file.empty, ("missing", "zero"))
    check_choice("case", file.case, ("detect", "merge", "keep"))
    check_choice("repeats", file.repeats, ("ask", "add", "keep"))
    if file.decimal is not None:
        check_choice("decimal", file.decimal, (".", ","))
    return kind


def _zipped(file: File) -> str:
    with parsing(file, "workbook or npz file"), zipfile.ZipFile(local_path(file)) as archive:
        names = archive.namelist()
    if "content.xml" in names or any(name.startswith("xl/") for name in names):
        return "workbook"
    return "npz" if any(name.endswith(".npy") for name in names) else "a zip archive"


def unused_options(file: File, *, records: bool) -> list[str]:
    """The options that are set, and that can have no effect on a file that is read as records, or else as a table."""
    path = os.path.expanduser(file.path)
    single = file.path == "-" or (os.path.exists(path) and not os.path.isdir(path))
    return _unused(file, [format_of(file)] if single else NOUNS, records)


def for_records(file: File) -> File:
    """Without the options that only a table has a use for."""
    return replace(file, **{option: getattr(File, option) for option in TABLE_OPTIONS})


def check_options(file: File, kinds: Collection[str], *, records: bool) -> None:
    """Refuse an option that none of these formats has a use for."""
    if unused := _unused(file, kinds, records):
        nouns, shape = sorted({NOUNS[kind] for kind in kinds}), "records" if records else "a table"
        raise InputError("idle_option", option=unused[0], source=name_of(file), kinds=nouns, shape=shape)


def _unused(file: File, kinds: Collection[str], records: bool) -> list[str]:
    idle = TABLE_OPTIONS if records else ("case", "weighted")
    usable = {option for option, users in _USERS.items() if users.intersection(kinds) and option not in idle}
    return [option for option in _USERS if option not in usable and getattr(file, option) != getattr(File, option)]
