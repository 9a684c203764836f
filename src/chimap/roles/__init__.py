"""What each column of records and each line of a table is, and why. Every method and every reader asks here."""
