"""What the checks of tables, records and labels say."""

WORDS: dict[str, str] = {}
