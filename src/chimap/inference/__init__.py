"""Functions of a solution: resampling, description and clusters."""
