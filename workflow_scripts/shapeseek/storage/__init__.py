"""Stores of arrays, and writing files so that they are never left half written."""
