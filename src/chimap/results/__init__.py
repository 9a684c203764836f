"""What the analyses return. Each method of a result is a short delegation to a lower layer."""
