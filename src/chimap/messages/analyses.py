"""What the methods, and the tests of their results, say."""

WORDS: dict[str, str] = {}
