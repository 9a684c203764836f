"""What goes wrong outside chimap leaves a message and no partial file."""

import io
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.dom import minidom

import openpyxl
import pytest
from support import counts, survey

import chimap

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture(autouse=True)
def with_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    counts(8, 5).to_csv("table.csv")


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], stderr=subprocess.PIPE, text=True, **options)


@posix
@pytest.mark.parametrize("flags", ["-o out.xlsx", "-o out.pdf", "-o out.chimap", "-o out.parquet", "--json", ""])
def test_a_full_disk_gives_one_message(flags):
    import resource

    import matplotlib.font_manager  # noqa: F401  Its cache is built here, where there is room.

    Path("printed.txt").write_text("x" * 1000)
    with open("printed.txt", "a") as stream:
        limit = {"stdout": stream, "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))}
        done = python("-B", "-m", "chimap", "ca", "table.csv", *flags.split(), **limit)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "Cannot write" in done.stderr
    assert sorted(os.listdir()) == ["printed.txt", "table.csv"]


@posix
@pytest.mark.parametrize(
    "call", ["chimap.ca('table.csv').to_json('out.json')", "main('ca table.csv -o out.json'.split())"]
)
def test_sigterm_while_writing_leaves_nothing(call):
    stop = "pathlib.Path.replace = lambda *paths: signal.raise_signal(signal.SIGTERM)"
    done = python("-c", f"import chimap, pathlib, signal; from chimap.cli.main import main; {stop}; {call}")
    assert (done.returncode, os.listdir()) == (128 + signal.SIGTERM, ["table.csv"])
    assert "Traceback" not in done.stderr and ("Stopped" in done.stderr) == call.startswith("main")


def test_the_compiled_loop_needs_no_cache(tmp_path):
    # A plain file where each cache folder would go stops even root.
    shutil.copytree(Path(chimap.__file__).parent, "copy/chimap", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in [*Path("copy").glob("**/"), Path()]:
        (folder / "__pycache__").touch()
    blocked = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "__pycache__"))
    done = python("-c", "import chimap.engine.kernel", env=os.environ | blocked | {"PYTHONPATH": "copy"})
    assert (done.returncode, done.stderr) == (0, "")


def test_the_file_on_standard_input_is_not_written_over():
    before = Path("table.csv").read_text()
    with open("table.csv") as stream:
        done = python("-m", "chimap", "ca", "-", "-o", "table.csv", stdin=stream)
    assert "it is the input" in done.stderr and Path("table.csv").read_text() == before


def test_everything_prints_to_a_narrow_encoding(monkeypatch):
    result = chimap.mca(survey().assign(東京=range(80)), bins={"東京": 3})
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    print(result, result.summary(), result.columns, result.describe(1), result.cluster(2), flush=True)
    assert stream.buffer.getvalue().count(b"\\u6771\\u4eac: <= 26") >= 3


def test_odd_names_of_sheets_are_mended():
    names = ["a/b", "'quoted", "Rows", "about", "History", "", "x" * 31 + "1", "x" * 31 + "2"]
    chimap.ca("table.csv").to_excel("out.xlsx", extra=dict.fromkeys(names, counts(2, 2)))
    mended = ["a_b", "quoted", "Rows (2)", "about (2)", "History (2)", "sheet", "x" * 31, "x" * 27 + " (2)"]
    assert openpyxl.load_workbook("out.xlsx").sheetnames == [
        "about",
        "eigenvalues",
        "rows",
        "columns",
        "contributions",
        *mended,
    ]


def test_an_svg_is_well_formed_whatever_its_text():
    chimap.ca(counts(4, 4).rename(index={"r0": "a\uffff\x02"})).save_plot("map.svg", title="b\ufffe\x01")
    assert minidom.parse("map.svg").documentElement.tagName == "svg"
