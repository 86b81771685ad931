"""Finding the files of a collection that are one part."""
