#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdmastat on jobs: which cgroups they are, and that the shares add up to the port.

# shellcheck source=lib/jobs.sh
. "$(dirname "$0")/lib/jobs.sh"

uid=0a1b2c3d-1111-2222-3333-444455556666
id=$(printf 'c0ffee%058d' 1)

setup()
{
	add_tracking_rxe
}

# expect_jobs 'NAME=MESSAGES...' [OPTION...]: in this order, and together all that rxe1 sent.
expect_jobs()
{
	rdmastat jobs --json rxe1 "${@:2}" > "$scratch/report"
	expect_eq "$(jq -r "[.jobs[] | \"\(.name)=\(.summary.totals.tx / $message_bytes)\"] |
		join(\" \")" "$scratch/report")" "$1"
	jq -e '([.jobs[].summary.totals.tx] | add) == .ports[0].summary.totals.tx' "$scratch/report"
}

test_slurm_jobs_not_their_tasks()
{
	send_messages rxe1 "$slurm/job_7/step_0/user/task_0" 1 "$slurm/job_7/step_1/user/task_0" 2 \
		"$slurm/job_12/step_batch/user/task_0" 4 "$slurm/system" 1 \
		/system.slice/node3_slurmstepd.scope/job_9/step_0 2
	remove_cgroups "$slurm/job_7/step_0"
	expect_jobs "slurm:12=4 slurm:7=3 slurm:9=2 $slurm/system=1 (unattributed)=0"

	# As an epilogue would.
	remove_cgroups "$slurm/job_7/step_1"
	expect_eq "$(squeezed rdmastat jobs rxe1 -g "$slurm/job_7" -xc rdma_tx_bytes)" \
		$'JOB QPS rdma_tx_bytes\n'"slurm:7 0 $((3 * message_bytes))"
	remove_cgroups "$slurm/job_7"
	expect_jobs "slurm:12=4 slurm:9=2 $slurm/system=1 (other)=3 (unattributed)=0"
}

test_pods_not_their_containers()
{
	local qos=/kubepods.slice/kubepods-burstable.slice slice=${uid//-/_}

	send_messages rxe1 "/kubepods/pod1${uid:1}/$id" 3 "/kubepods/pod1${uid:1}/${id/c/d}" 3 \
		"/kubepods/besteffort/pod2${uid:1}/$id" 5 \
		"$qos/kubepods-burstable-pod3${slice:1}.slice/cri-containerd-$id.scope" 4 \
		"/kubepods.slice/kubepods-pod4${slice:1}.slice/crio-$id.scope" 3 \
		"/system.slice/docker-$id.scope/kubepods/pod5${uid:1}/$id" 2 \
		"/system.slice/docker-$id.scope" 1
	expect_jobs "pod:1${uid:1}=6 pod:2${uid:1}=5 pod:3${uid:1}=4 pod:4${uid:1}=3 \
pod:5${uid:1}=2 (other)=1 (unattributed)=0"
}

test_units_containers_and_plain_cgroups()
{
	send_messages rxe1 /system.slice/nfs.service/worker 7 "/docker/$id" 6 \
		/user.slice/user-1000.slice/user@1000.service/app.slice/run-1.scope 5 \
		/batch/a 1 /batch/b/leaf 2 /batch 1 / 3
	expect_jobs "unit:nfs.service=7 container:c0ffee000000=6 unit:run-1.scope=5 /batch=4 \
(other)=3 (unattributed)=0"
	expect_jobs "/batch/a=1 /batch/b=2 /user.slice/user-1000.slice=5 \
container:c0ffee000000=6 unit:nfs.service=7 (other)=4 (unattributed)=0" --depth 2 --sort errors
	expect_eq "$(squeezed rdmastat jobs rxe1 --tree -g batch -c rdma_sends)" \
		$'CGROUP QPS rdma_sends\n/batch 0 4\n/batch/a 0 1\n/batch/b 0 2\n/batch/b/leaf 0 2'
}

test_a_job_is_summed_over_ports()
{
	rdmastat track on rxe0 > /dev/null
	defer rdmastat track off rxe0
	send_messages rxe0 /both 1
	send_messages rxe1 /both 2
	expect_eq "$(rdmastat jobs -j -g /both | jq -c '.jobs[] |
		[.cgroup, .summary.totals.tx_packets, (.ports[] | .device, .totals.rdma_sends)]')" \
		'["/both",6,"rxe0",1,"rxe1",2]'
}

test_rates_when_jobs_come_and_go()
{
	local report

	send_messages rxe1 /old 50
	exec {reports}< <(exec rdmastat jobs -j rxe1 0.3)
	defer stop $!
	read -r -u "$reports" report
	kill -STOP $!
	remove_cgroups /old
	send_messages rxe1 /new 5
	kill -CONT $!
	until [[ $report = */new* ]]; do
		read -r -t 60 -u "$reports" report
	done
	expect_eq "$(jq -c '[.jobs[] | .name, .summary.totals.tx_packets, .summary.rates.tx > 0]' \
		<<< "$report")" '["/new",10,true,"(other)",100,false,"(unattributed)",0,false]'
}

test_track_reports_what_it_did()
{
	expect_eq "$(squeezed rdmastat track off rxe1)" \
		$'PORT TRACKING MISSED MOVED\nrxe1/1 off 0 0'
	send_messages rxe1 /early 2
	expect_in "$(rdmastat jobs rxe1)" 'rxe1/1: tracking is off'
	in_cgroup /running hold hold_qps -n 3 rxe1
	expect_eq "$(rdmastat track on rxe1/1 -j | jq -c '.ports[] | [.tracking, .moved_qps]')" \
		'["on",3]'
	expect_in "$(squeezed rdmastat track)" 'rxe0/1 off '
	expect_jobs '/running=0 (unattributed)=2'
	expect_in "$(squeezed rdmastat jobs rxe1)" '/running 3 0 B '
}

test_track_says_why_it_cannot()
{
	rdma statistic qp set link rxe0/1 auto type on
	defer rdma statistic qp set link rxe0/1 auto off
	expect_status 1 'rxe0/1: cannot turn tracking on: ' rdmastat track on rxe0
	expect_status 1 CAP_NET_ADMIN unshare --user rdmastat track off rxe1
	expect_in "$(squeezed unshare --user rdmastat track rxe1)" 'rxe1/1 on'
}

test_shortfall_is_shown()
{
	local dev

	add_function cli mlx5 old
	dev=$(device_of cli)
	in_cgroup /late hold hold_qps -n 2 "$dev"
	expect_in "$(squeezed rdmastat track on "$dev")" "$dev/1 on 2 0"
	expect_eq "$(squeezed rdmastat jobs "$dev")" \
		"JOB QPS MISSED TX RX TXPKT RXPKT RETRY DROP ERROR
/late 0 2 - - - - - 0 -
(unattributed) - - - - - - - 0 -
$dev/1: tracking missed 2 QPs, counted as unattributed
$dev/1: bytes and packets are not counted by job"
}

test_adapter_counts_bytes_and_retries_by_job()
{
	local dev

	add_function cli mlx5
	dev=$(device_of cli)
	rdmastat track on "$dev" > /dev/null
	in_cgroup "$slurm/job_5/step_0" hold hold_qps "$dev"
	# shellcheck disable=SC2154
	model cli inject qp "${held[0]}" tx_packets=10 tx_bytes=40000 packet_seq_err=3
	expect_in "$(squeezed rdmastat jobs "$dev")" \
		'slurm:5 1 40.0 kB 0 B 10 0 3 0 0 packet_seq_err'

	# The port takes this counter from its PMA, and so is not stale itself.
	model cli fail QUERY_FLOW_COUNTER all
	defer model cli fail none
	expect_status 4 "$dev/1: the rdma_tx counters are " \
		rdmastat jobs "$dev" -m 0 -c rdma_tx_bytes
	expect_status 4 ' 40.0 kB?' rdmastat jobs "$dev" -m 0 -c rdma_tx_bytes
}

test_container_sees_itself()
{
	send_messages rxe1 /pod/inner 2 /pod 1 /neighbour 9
	in_cgroup /pod unshare --user --cgroup rdmastat jobs rxe1 -c rdma_sends > "$scratch/seen"
	expect_eq "$(squeezed cat "$scratch/seen")" \
		$'JOB QPS rdma_sends\n/inner 0 2\n(other) 0 1\n(unattributed) - 0'
}

test_hostile_names_stay_text()
{
	local name=$'/\e[2J"\\x41\xff\xc2\x9b\t}' escaped='/\x1b[2J"\\x41\xff\xc2\x9b\x09}' command

	send_messages rxe1 "$name" 1
	rdma dev set rxe1 name $'e\e[H"v'
	for command in show 'show -a' jobs 'jobs -a' 'jobs -t' 'jobs -j' track metrics nosuch; do
		# shellcheck disable=SC2086
		rdmastat $command >> "$scratch/all" 2>&1 || [ "$command" = nosuch ]
	done
	expect_eq "$(LC_ALL=C tr -d '\n -~' < "$scratch/all" | wc -c)" 0
	expect_in "$(< "$scratch/all")" "$escaped "
	expect_in "$(< "$scratch/all")" 'e\x1b[H"v/1 '
	expect_in "$(< "$scratch/all")" 'cgroup="/\\x1b[2J\"\\\\x41\\xff\\xc2\\x9b\\x09}"'
	expect_eq "$(printf %b "$(rdmastat jobs -j | jq -r '.jobs[0].cgroup')")" "$name"
}

run_cases "$@"
