"""What only the Snakemake workflow needs: its configuration, its jobs, and its tables and figures."""
