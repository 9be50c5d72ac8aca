"""Learning a library's codebooks from a sample of its own photos. Importing these loads faiss."""
