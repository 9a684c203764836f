"""Resampling, description and clusters, for any method that declares what they need."""
