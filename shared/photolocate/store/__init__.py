"""The library on disk: a catalogue, codebooks and immutable segments."""
