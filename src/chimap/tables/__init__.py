"""Two-way tables: labels, checks, totals, and the part that is active."""
