"""The jobs that draw figures."""
