"""Stage 1: a picture becomes a global feature and groups of visual words."""
