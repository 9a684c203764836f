"""`python -m chimap` is the command line."""

from chimap.cli.main import main

main(prog_name="chimap")
