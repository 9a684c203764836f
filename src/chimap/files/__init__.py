"""Files as people save them, read into cells or records; and outputs written whole or not at all."""
