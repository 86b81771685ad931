# SLURM, through the extra `cluster`. Copy this folder to give it your site's values.
executor: slurm
jobs: 100
retries: 2 # each try asks for more memory and time
keep-going: true
latency-wait: 60

# default-resources:
#   slurm_account: my-project
#   slurm_partition: compute
# set-resources: # with `--config device=cuda`, these rules ask for a GPU where they can use one
#   train: { slurm_partition: gpu }
#   extract_views: { slurm_partition: gpu }
#   describe_for_index: { slurm_partition: gpu }
#   index: { slurm_partition: gpu } # it asks for a GPU only if its method trains a network
