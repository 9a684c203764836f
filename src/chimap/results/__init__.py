"""What every result offers. Each member is a short delegation to a generic part below."""
