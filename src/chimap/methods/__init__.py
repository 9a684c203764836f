"""One module for each method. Each chooses a matrix and weights, and returns a solution."""
