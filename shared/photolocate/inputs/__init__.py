"""Users' files: finding them, decoding their pictures and reading their positions."""
