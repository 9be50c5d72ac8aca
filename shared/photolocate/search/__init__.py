"""Stage 3: the inverted file finds references whose word groups match."""
