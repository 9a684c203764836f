"""The public functions. Each opens its input, calls a method, raises the notes and wraps the solution."""
