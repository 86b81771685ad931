"""Pages: the reports that commands write, and the server."""
