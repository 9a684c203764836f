"""What the readers of files say."""

WORDS: dict[str, str] = {}
