"""From users' data to checked, labelled tables and tallies."""
