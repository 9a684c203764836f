"""A random table in a random mix of forms comes back; damaged bytes give a result or an InputError."""

import csv
import io
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy import sparse
from scipy.io import mmwrite

from chimap import File, InputError, read_records, read_table
from chimap.files.records import text_batches

WORDS = [
    "Black",
    "Light red",
    "Café",
    "None",
    "NA",
    "Größe",
    "Grandma's",
    "18-24",
    "x; y",
    "Yes, often",
    '5" disk',
    "£5+",
]
TITLES = ["Table 1", "Brands by image, 2024", "Base: all; weighted"]
FOOTNOTES = ["Source: a panel, 2024", "* Small base", "Figures may not add up because of rounding"]


def written(chance, header, rows, delimiter):
    """Rows in a mix of the forms that leave their meaning alone, with the encoding."""
    titles = [[title] for title in chance.sample(TITLES, chance.randint(0, 2))]
    footnotes = [[note] for note in chance.sample(FOOTNOTES, chance.randint(0, 2))]
    lines = [*titles, *[[]] * chance.randint(0, 1), header, *rows, *[[]] * chance.randint(0, 1), *footnotes]
    if len(header) == len(rows[0]) and chance.random() < 0.5:
        left, width = chance.randint(0, 1), len(header) + chance.randint(0, 1)
        lines = [[""] * left + line + [""] * (width - len(line)) for line in lines]
    ending, quoting = chance.choice(["\n", "\r\n", "\r"]), chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    target = io.StringIO(newline="")
    target.write(f"sep={delimiter}{ending}" * (chance.random() < 0.1))
    csv.writer(target, delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(lines)
    return target.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def random_table(chance):
    labels, columns = (chance.sample(WORDS, chance.randint(2, 6)) for _ in range(2))
    if chance.random() < 0.2:
        columns = [str(2019 + at) for at in range(len(columns))]
    places, delimiter = chance.choice([0, 0, 1, 2]), chance.choice(",;\t")
    values = [[chance.randint(0, 10 ** chance.randint(1, 7)) / 10**places for _ in columns] for _ in labels]
    point = chance.choice(".,") if places else "."
    # Without a fraction or a comma as the delimiter, 1,234 has two readings.
    group = chance.choice(["", "\u00a0", *([{".": ",", ",": "."}[point]] if places or delimiter == "," else [])])
    marks, sign = {ord(","): group, ord("."): point}, chance.choice(["", "", "%"])
    rows = [
        [chance.choice(["", " "]) + label, *(f"{value:,.{places}f}".translate(marks) + sign for value in row)]
        for label, row in zip(labels, values, strict=True)
    ]
    header = [*chance.choice([[""], ["Brand"], []]), *columns]
    return pd.DataFrame(values, labels, columns), written(chance, header, rows, delimiter)


def random_records(chance):
    names, count = [f"Q{at}" for at in range(chance.randint(2, 5))], chance.randint(8, 30)
    answers = [chance.sample(WORDS, 3) if chance.random() < 0.7 else [1, 2, 10] for _ in names]
    rows = [[chance.choice(own + [""] * (at > 0)) for at, own in enumerate(answers)] for _ in range(count)]
    return names, rows, written(chance, names, rows, chance.choice(",;\t"))


def test_a_random_table_comes_back(saved):
    for seed in range(300):
        table, content = random_table(random.Random(seed))
        found = read_table(saved(content), totals="keep")
        assert found.to_dict("split") == table.to_dict("split"), content


def test_random_records_come_back(saved):
    for seed in range(150):
        names, rows, content = random_records(random.Random(seed))
        found = read_records(saved(content), na=[]).astype(object)
        assert (found.columns.tolist(), found.where(found.notna(), "").to_numpy().tolist()) == (names, rows), content


def damaged(chance, content):
    data = bytearray(content)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        data[at : at + chance.choice([0, 1, 1, 8, len(data)])] = chance.choice(
            [b"", b'"', b"\n", b",", b" ", b"\0", chance.randbytes(1), chance.randbytes(8)]
        )
    return bytes(data)


def stream(path):
    return list(text_batches(File(path)))


def outcomes(path, readers):
    for reader in readers:
        try:
            yield len(reader(path)) > 0
        except InputError:
            yield False


def test_damaged_text_is_read_or_refused(saved):
    seen = set()
    for seed in range(200):
        chance = random.Random(seed)
        content = chance.choice([random_table, random_records])(chance)[-1]
        seen.update(outcomes(saved(damaged(chance, content)), [read_table, read_records, stream]))
    assert seen == {True, False}


FRAME = pd.DataFrame({"Brand": ["x", "y", "z"], "a": [1, 2, 9], "b": [4.5, 5, 7]})
WRITERS = {
    "f.xlsx": FRAME.to_excel,
    "f.ods": FRAME.to_excel,
    "f.parquet": FRAME.to_parquet,
    "f.feather": FRAME.to_feather,
    "f.csv.gz": FRAME.to_csv,
    "f.sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "f.dta": lambda path: pyreadstat.write_dta(FRAME, path),
    "f.mtx": lambda path: mmwrite(path, sparse.eye_array(3, 4)),
    "f.npz": lambda path: sparse.save_npz(path, sparse.csr_array(np.eye(3)), compressed=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_of_any_format_is_read_or_refused(saved, name):
    WRITERS[name](name)
    content, seen = Path(name).read_bytes(), set()
    for seed in range(40):
        seen.update(outcomes(saved(damaged(random.Random(seed), content), name), [read_table, read_records]))
    assert False in seen
