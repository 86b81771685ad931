"""Methods: named recipes of descriptor, reducer and encoder."""
