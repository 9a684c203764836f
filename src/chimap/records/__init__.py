"""Records, which have one line per case: the role of each column, the levels, the codes and their tallies."""
