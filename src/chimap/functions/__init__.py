"""The public functions that read, make, test or draw a table, and fit no dimensions."""
