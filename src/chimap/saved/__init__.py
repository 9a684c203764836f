"""Saved models: a zip archive of JSON and NumPy arrays, with no pickle."""
