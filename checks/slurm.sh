#!/usr/bin/env bash
# Starts a one-node SLURM on loopback, runs the demo through profiles/slurm, cancels one job, and compares the scores
# with a local run's. Then it makes an index through the generic profile.
# It needs root, and: apt-get install slurmctld slurmd slurm-client munge
source "$(dirname "$0")/common.sh"
chmod 755 "$work"
mkdir "$work/state" "$work/spool"
export SLURM_CONF="$work/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=check
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=all Nodes=localhost Default=YES State=UP
END

# The plugin clears SLURM's variables within a job, where it calls srun.
mkdir "$work/bin"
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$work/bin/srun"
chmod +x "$work/bin/srun"
PATH="$work/bin:$PATH"

daemons=()
stop() {
    scancel --quiet --user root || true
    kill "${daemons[@]}" || true
    wait
    rm -rf "$work"
}
trap stop EXIT
mungekey --create --keyfile "$work/munge.key"
munged --foreground --force --socket "$work/munge.socket" --key-file "$work/munge.key" --pid-file "$work/munge.pid" \
    --seed-file "$work/munge.seed" 2>"$work/munged.log" &
daemons+=($!)
sleep 1
slurmctld -D >"$work/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N localhost >"$work/slurmd.log" 2>&1 &
daemons+=($!)
for _ in {1..30}; do [[ $(sinfo --noheader --format %T) == idle ]] || sleep 1; done
[[ $(sinfo --noheader --format %T) == idle ]] || { tail "$work"/*.log; exit 1; }

cd "$work/clone"
snakemake --profile profiles/slurm --slurm-no-account --slurm-status-command squeue \
    --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2 \
    --config threads=1 >"$work/run.log" 2>&1 &
run=$!
until victim=$(squeue --noheader --states RUNNING --format '%i %k' | awk '/rule_train/ {print $1; exit}') && [[ $victim ]]; do
    kill -0 $run || { tail -40 "$work/run.log"; exit 1; }
    sleep 0.5
done
scancel "$victim"
wait $run || { tail -40 "$work/run.log"; exit 1; }
[[ $(grep -c "Trying to restart job" "$work/run.log") == 1 ]]
echo "The cancelled job and its second try, with their memory and time:"
comment=$(squeue --noheader --states all --jobs "$victim" --format %k)
squeue --noheader --states all --format '%i %T %m %l %k' | grep -F "$comment"
mv results "$work/cluster"
snakemake --cores all --quiet rules progress host --config threads=1
diff <(scores "$work/cluster/demo.csv") <(scores results/demo.csv)
scores results/demo.csv

snakemake results/demo/indexes/MR-SPRH-K --profile profiles/cluster --quiet rules progress host --cluster-generic-submit-cmd \
    'sbatch --parsable --output /dev/null -c {threads} --mem {resources.mem_mb} -t {resources.runtime} --comment gpu{resources.gpu}' \
    --cluster-generic-cancel-cmd scancel --config threads=1
shapeseek query results/demo/indexes/MR-SPRH-K "$(find results/demo/meshes -name '*.off' -print -quit)" -k 3
echo "SLURM: passed"
