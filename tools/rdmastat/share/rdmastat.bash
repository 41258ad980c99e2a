# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion of rdmastat for bash. Names of devices are never expanded as shell words.

# _rdmastat_offer PREFIX WORD...
_rdmastat_offer()
{
	local word

	for word in "${@:2}"; do
		[[ $1$word != "$current"* ]] || COMPREPLY+=("$1$(printf %q "$word")")
	done
}

_rdmastat_links()
{
	local port device

	for port in /sys/class/infiniband/*/ports/*; do
		[ -d "$port" ] || continue
		device=${port#/sys/class/infiniband/}
		device=${device%%/*}
		if [[ $current = */* ]]; then
			_rdmastat_offer '' "$device/${port##*/}"
		else
			_rdmastat_offer '' "$device"
		fi
	done
}

_rdmastat()
{
	local current=$2 word command='' operands=0 skip='' names
	local options=(--help --json --pretty)

	COMPREPLY=()
	case $3 in
	-c | --counters)
		mapfile -t names < <("$1" list 2> /dev/null | sed -n 's/^\([^ ]*\) (.*/\1/p')
		_rdmastat_offer "${current%"${current##*,}"}" "${names[@]}"
		return ;;
	-s | --sort)
		_rdmastat_offer '' traffic name tx rx tx_packets rx_packets retries drops errors
		return ;;
	-g | --cgroup | -o | --output)
		compopt -o default 2> /dev/null
		return ;;
	-d | --depth | -m | --max-age)
		return ;;
	esac

	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		case $skip$word in
		-[cdgmos] | --counters | --depth | --cgroup | --max-age | --output | --sort)
			skip=- ;;
		-*)	skip= ;;
		show | jobs | top | track | list | metrics)
			command=$word ;;
		on | off) ;;
		*)	operands=1 ;;
		esac
	done

	if [[ $current = -* ]]; then
		case ${command:-show} in
		show)	options+=(--all --counters --exact --max-age --sort) ;;
		jobs)	options+=(--all --cgroup --counters --depth --exact --max-age --sort --tree) ;;
		top)	options+=(--cgroup --depth --max-age --sort) ;;
		track)	options+=(--no-traffic) ;;
		list)	options+=(--counters) ;;
		metrics) options+=(--cgroup --counters --depth --max-age --output) ;;
		esac
		_rdmastat_offer '' "${options[@]}"
	elif [ $operands = 0 ]; then
		[ -n "$command" ] || _rdmastat_offer '' show jobs top track list metrics
		[ "$3" != track ] || _rdmastat_offer '' on off
		_rdmastat_links
	fi
}

complete -F _rdmastat rdmastat
