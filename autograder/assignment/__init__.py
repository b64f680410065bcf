"""The assignment model, its settings, and a reader for each source format."""
