# Any other scheduler, through the extra `cluster`. Copy this folder and put in your own commands; these are PBS Pro's.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -N {rule} -l select=1:ncpus={threads}:mem={resources.mem_mb}mb:ngpus={resources.gpu}
  -l walltime=$(({resources.runtime} * 60))
cluster-generic-cancel-cmd: qdel
# Without this, a job that the scheduler kills is waited for forever. It takes a job's id, and prints
# running, success or failed.
# cluster-generic-status-cmd: ./job-status
jobs: 100
retries: 2 # each try asks for more memory and time
keep-going: true
latency-wait: 60
default-resources:
  gpu: 0
