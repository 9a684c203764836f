"""A job says what to analyse, how, and what to write. The command line is a shell over it."""
