"""What a method hands to the generic parts: its numbers, and declarations of what it shows and saves."""
