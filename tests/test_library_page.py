"""The library's reference is what the docstrings say, and leaves nothing out."""

import re
import runpy
from pathlib import Path

import chimap

SCRIPT = runpy.run_path(str(Path(__file__).parent.parent / "docs/make_library.py"))
TEXT = SCRIPT["PAGE"].read_text("utf-8")


def test_the_page_is_current():
    assert SCRIPT["page"]() == TEXT, "Run python docs/make_library.py"


def test_every_public_name_is_described_once():
    names = re.findall(r"^### `(.*)`", TEXT, re.MULTILINE)
    assert len(names) == len(set(names))
    assert {name.partition(".")[0] for name in names} == {*chimap.__all__, "sklearn"}


def test_every_member_of_a_result_is_described():
    for name in (name for name in chimap.__all__ if name.endswith(("Result", "Resampling"))):
        described = "\n".join(SCRIPT["entry"](name))
        members = (member for member in vars(getattr(chimap, name)) if not member.startswith("_"))
        assert [member for member in members if not re.search(rf"\*\*`{member}\b", described)] == []
