# Snakemake loads this profile by itself. After a kill, the next run picks up the unfinished jobs without being asked.
rerun-incomplete: true
