import warnings

import pytest
import xlsxwriter

import chimap


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Writes text or bytes to a file in the working folder, and gives its name."""
    monkeypatch.chdir(tmp_path)

    def save(content, name="f.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return name

    return save


@pytest.fixture
def workbook(tmp_path, monkeypatch):
    """Writes lists of rows as the sheets of f.xlsx. `finish` may then change the last sheet."""
    monkeypatch.chdir(tmp_path)

    def save(at=(0, 0), finish=lambda sheet: None, **sheets):
        with xlsxwriter.Workbook("f.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(at[0] + number, at[1], row)
            finish(sheet)
        return "f.xlsx"

    return save


@pytest.fixture
def noted():
    """Calls a reader, and gives its result with its notes."""

    def call(reader, *arguments, **options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            result = reader(*arguments, **options)
        return result, [str(note.message) for note in caught if note.category is chimap.ChimapWarning]

    return call
