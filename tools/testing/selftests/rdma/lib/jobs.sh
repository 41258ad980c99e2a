# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Cgroups, and a device whose totals start at zero. It includes devices.sh.

# shellcheck source=devices.sh
. "$(dirname "${BASH_SOURCE[0]}")/devices.sh"

cgroups=/sys/fs/cgroup
# shellcheck disable=SC2034
slurm=/system.slice/slurmstepd.scope
# What rxe counts for each message of send_messages.
# shellcheck disable=SC2034
message_bytes=1036

remove_cgroups()
{
	find "$cgroups${1:-}" -depth -type d ! -path $cgroups -delete
}

# in_cgroup PATH COMMAND...: this shell runs the command from there.
in_cgroup()
{
	local shell=$BASHPID

	mkdir -p "$cgroups$1"
	echo $shell > "$cgroups$1/cgroup.procs"
	"${@:2}"
	echo $shell > $cgroups/cgroup.procs
}

# Make rxe1. It goes, like every cgroup, at the end of the case.
add_rxe()
{
	defer eventually remove_cgroups
	ip -batch - <<-END
		link add rxe1net up type dummy
		address add 192.0.2.129/25 dev rxe1net
	END
	defer ip link delete rxe1net
	rdma link add rxe1 type rxe netdev rxe1net
}

add_tracking_rxe()
{
	add_rxe
	rdmastat track on rxe1 > /dev/null
}

# expect_status STATUS PART COMMAND...: it prints PART, and exits so.
expect_status()
{
	local output status=0

	output=$("${@:3}" 2>&1) || status=$?
	expect_in "$output" "$2"
	expect_eq "$status: ${*:3}" "$1: ${*:3}"
}

# squeezed COMMAND...: its output, with single spaces between the columns.
squeezed()
{
	"$@" | sed 's/  */ /g; s/ $//'
}
