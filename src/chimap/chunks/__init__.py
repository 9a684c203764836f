"""Data in chunks of whole rows: in memory, in files, or on a Dask cluster."""
