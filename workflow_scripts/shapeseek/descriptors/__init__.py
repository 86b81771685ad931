"""Fixed-length descriptions of a shape, and their extraction from many files."""
