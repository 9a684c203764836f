"""The manual's code runs, and its figures and pictures are what that code gives.

Set CHIMAP_UPDATE_DOCS to redraw the pictures.
"""

import doctest
import os
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from chimap.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def outline(path):
    """Coarse enough to be the same under other versions of the fonts, and fine enough to show a moved point."""
    return 255 - np.asarray(Image.open(path).convert("L").resize((32, 18), Image.Resampling.BOX), float).ravel()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert (
                not doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
                .run(test, clear_globs=False)
                .failed
            )
            names = test.globs
        elif language == "console":
            for line in re.findall(r"^\$ chimap (.*)", code, re.MULTILINE):
                done = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
                assert done.exit_code == 0, done.stderr
    for name in re.findall(r"\]\(img/(.*?)\)", text):
        if os.environ.get("CHIMAP_UPDATE_DOCS"):
            picture = Image.open(name).convert("RGB")
            picture.thumbnail((1600, 1600), Image.Resampling.LANCZOS)
            picture.save(ROOT / "docs/img" / name, optimize=True)
        assert np.corrcoef(outline(name), outline(ROOT / "docs/img" / name))[0, 1] > 0.8, name
