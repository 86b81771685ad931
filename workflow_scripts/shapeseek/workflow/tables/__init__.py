"""The jobs that write result tables."""
