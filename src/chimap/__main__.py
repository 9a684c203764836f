"""`python -m chimap` is the command line."""

from chimap.cli.main import run

run()
