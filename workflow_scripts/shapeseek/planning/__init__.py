"""What the Snakefile needs in order to plan jobs. Nothing here loads a numerical library."""
