"""How the data were drawn, and the overall test that holds for them."""
