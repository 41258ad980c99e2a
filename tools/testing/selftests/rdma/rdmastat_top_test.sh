#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdmastat top in a real terminal, which tmux provides.

# shellcheck source=lib/jobs.sh
. "$(dirname "$0")/lib/jobs.sh"

terminal()
{
	tmux -u -f /dev/null -S "$scratch/tmux" "$@"
}

# shows REGEX [OPTION...]: of the whole screen, which stays in $screen.
shows()
{
	screen=$(terminal capture-pane -p "${@:2}")
	[[ $screen =~ $1 ]]
}

print_screen()
{
	echo "$screen"
}

start_top()
{
	terminal new-session -d -x 80 -y 24 "rdmastat top $*; echo status \$?; exec sleep 600"
	defer terminal kill-server
	defer print_screen
	terminal set-option -g status off
}

setup()
{
	add_tracking_rxe
}

test_live_rates_keys_and_rising_errors()
{
	send_messages rxe1 $'/\e[31mquiet' 1
	hold send_messages -f rxe1 "$slurm/job_7/step_0" 1
	start_top 0.3
	eventually shows \
		'slurm:7 +1 +[0-9.]+ k?B .*(█|▇).*\\x1b\[31mquiet +0 +0 B .*unattributed'
	[[ $screen =~ PORT\ +TX/s.*HISTORY.\ rxe1/1 && $screen != *'!'* ]]
	expect_eq "$(wc -l <<< "$screen")" 24

	terminal send-keys '>'
	eventually shows 'by name.*quiet.*slurm:7'
	terminal send-keys r
	eventually shows 'reversed.*slurm:7.*quiet'

	# shellcheck disable=SC2154
	kill -USR1 "$holder"
	eventually shows '!rxe1/1.*!slurm:7.*slurm:7: [a-z_]*rnr[a-z_]* is rising'
	eventually shows $'\e''\[31m[^!]*!slurm:7' -e

	terminal send-keys p
	eventually shows PAUSED
	terminal send-keys q
	eventually shows 'status 0'
}

test_resizing_and_scrolling()
{
	local jobs=() n

	for n in {1..30}; do
		jobs+=("$slurm/job_$n" 0)
	done
	send_messages rxe1 "${jobs[@]}"
	# No report comes in this time, so only the resize can cause a redraw.
	start_top rxe1 600
	eventually shows 'JOB +1-18/31 .*slurm:18 '
	[[ $screen != *TXPKT* ]]
	terminal send-keys End
	eventually shows 'JOB +14-31/31 .*slurm:30 .*unattributed'

	terminal resize-window -x 130 -y 40
	eventually shows 'TXPKT.*slurm:1 .*slurm:30 '
	terminal resize-window -x 30 -y 5
	eventually shows '^Needs 60x10$'
	terminal resize-window -x 60 -y 10
	eventually shows 'ERROR/s.*JOB +1-4/31 .*q quit'
}

test_json_needs_no_terminal()
{
	expect_eq "$(rdmastat top --json rxe1 0.05 2 | jq -c '[.ports[].name, .jobs[].name]')" \
		$'["rxe1/1","(unattributed)"]\n["rxe1/1","(unattributed)"]'
}

run_cases "$@"
