# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154

# shellcheck source=../../../testing/selftests/rdma/lib/jobs.sh
. "$TOP/tools/testing/selftests/rdma/lib/jobs.sh"

port_is_free()
{
	! perftest_listens
}

# start_job ID COUNT SIZE: both ends of perftest, where Slurm would put them.
start_job()
{
	echo "job $1 writes $2 messages of $3 bytes"
	in_cgroup "$slurm/job_$1/step_0/user/task_0" \
		perftest ib_write_bw -d rxe1 --iters "$2" --size "$3" > /dev/null
	tasks+=("$server" "$client")
	eventually port_is_free
}

heading 'Which job uses the fabric? Two run perftest over rxe, in the cgroups of Slurm'
add_rxe
show 'rdmastat track on rxe1'
echo
tasks=()
start_job 42 200 65536
start_job 41 50 4096
for task in "${tasks[@]}"; do
	wait "$task"
done

heading 'Their processes and steps have gone, and the jobs keep their counts'
remove_cgroups "$slurm/job_41/step_0"
remove_cgroups "$slurm/job_42/step_0"
show 'rdmastat jobs rxe1'
show 'rdmastat jobs rxe1 --exact --counters rdma_tx_bytes,rdma_tx_packets'
