"""What the printed summary and the exported tables show, decided once for every renderer."""
