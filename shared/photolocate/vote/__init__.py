"""Stage 4: matched references agree on a position, or the answer is unknown."""
