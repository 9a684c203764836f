import os
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def started(folder, *arguments):
    """The app's process and its address. Its temporary files go into `folder`."""
    command = [sys.executable, "-c", "from chimap.cli.main import main; main()", "app", "--no-browser", *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"TMPDIR": str(folder)}
    ) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with started(tmp_path_factory.mktemp("app")) as (_, own):
        yield own


@pytest.fixture
def start(tmp_path):
    (folder := tmp_path / "temporary").mkdir()
    return lambda *arguments: started(folder, *arguments)
