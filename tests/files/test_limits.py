"""What cannot fit is refused with its size and a remedy, by a process with too little memory to try."""

import gzip
import json
import subprocess
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

READER = """
import json, resource, sys
import chimap
from chimap import read_table
from chimap.files import frames, sparse, table, workbook
held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + 9 * 10**8,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
messages = {}
for name in sys.argv[1:]:
    try:
        read_table(name)
    except chimap.InputError as error:
        messages[name] = str(error)
print(json.dumps(messages))
"""
EXPECTED = {
    "long.csv": ("at least 3.0 GB", "streamed"),
    "packed.csv.gz": ("at least 1.1 GB", "streamed"),
    "line.csv": ("more than 16.0 MB", "npz"),
    "wide.csv": ("more than 250,000 columns", "npz"),
    "packed.xlsx": ("at least 3.0 GB", "Save the data as CSV"),
    "far.xlsx": ("spans too many cells", "new workbook"),
    "long.parquet": ("would take about 4.8 GB", "streamed"),
    "huge.mtx": ("would take about 16.0 TB", "Leave out"),
    "tall.mtx": ("200,000,000 rows", "Leave out"),
    "huge.npz": ("would take about 48.0 TB", "Leave out"),
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    with open(folder / "long.csv", "wb") as handle:
        handle.write(b"a,b,c\n" * 1000)
        handle.truncate(3 * 10**9)
    (folder / "packed.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2_500_000) * 500)
    (folder / "line.csv").write_bytes(b"x" * 40_000_000)
    (folder / "wide.csv").write_bytes((b"1," * 300_000 + b"1\n") * 3)
    with zipfile.ZipFile(folder / "packed.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.filelist[0].file_size = 3 * 10**9
    with xlsxwriter.Workbook(folder / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    part = pa.table({str(at): pa.nulls(10**7) for at in range(60)})
    parquet.write_table(part, folder / "long.parquet")
    (folder / "huge.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n9 9 {10**12}\n1 1 1\n")
    (folder / "tall.mtx").write_text("%%MatrixMarket matrix coordinate real general\n200000000 9 1\n1 1 1\n")
    np.savez(folder / "huge.npz", format=b"coo", shape=[10**12, 2], row=[0], col=[0], data=[1])
    done = subprocess.run([sys.executable, "-c", READER, *EXPECTED], cwd=folder, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize("name", EXPECTED)
def test_a_limit_gives_the_size_and_a_remedy(messages, name):
    for words in (name, *EXPECTED[name]):
        assert words in messages[name]
