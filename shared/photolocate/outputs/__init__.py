"""Results and references as text, written a row at a time."""
