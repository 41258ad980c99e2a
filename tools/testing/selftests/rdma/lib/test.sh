# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tests in shell. A script defines functions test_*, and ends with: run_cases "$@"
#
# A case runs in a subshell that stops at the first failing command, after the
# script's setup() if it has one, with an empty directory in $scratch. If the
# script sets the array "variants", each case runs once for each, as $variant.

# shellcheck source=/dev/null
. "${KSFT_DIR:-$(dirname "${BASH_SOURCE[0]}")/../..}/kselftest/ktap_helpers.sh"

fail()
{
	echo "$*" >&2
	exit 1
}

# expect_eq SEEN EXPECTED
expect_eq()
{
	[ "$1" = "$2" ] || fail "line ${BASH_LINENO[0]}: expected '$2', got '$1'"
}

# expect_in TEXT PART
expect_in()
{
	[[ $1 = *"$2"* ]] || fail "line ${BASH_LINENO[0]}: expected '$2' in '$1'"
}

# expect_failure PART COMMAND...: the command fails, and prints PART.
expect_failure()
{
	local output

	! output=$("${@:2}" 2>&1) || fail "line ${BASH_LINENO[0]}: succeeded: ${*:2}"
	expect_in "$output" "$1"
}

# eventually COMMAND...: retry until it succeeds.
eventually()
{
	local deadline=$((SECONDS + 60))

	until "$@"; do
		[ $SECONDS -lt $deadline ] || fail "line ${BASH_LINENO[0]}: never true: $*"
		sleep 0.1
	done
}

# defer COMMAND...: run it when the case ends, last one first.
defer()
{
	deferred="$(printf '%q ' "$@"); $deferred"
}

# run_strictly COMMAND...: in a subshell, stop at the first failure, and honour defer.
run_strictly()
{
	set -eE -o pipefail
	deferred=
	trap 'echo "line $LINENO: failed: $BASH_COMMAND" >&2' ERR
	trap 'trap - ERR; set +e; eval "$deferred"' EXIT
	"$@"
}

run_case()
{
	! declare -F setup > /dev/null || setup
	"test_$1"
}

# run_cases [-t CASE]
run_cases()
{
	local cases name status

	mapfile -t cases < <(compgen -A function "test_${2:-}")
	[ -v variants ] || variants=('')
	ktap_print_header
	ktap_set_plan $((${#cases[@]} * ${#variants[@]}))
	for variant in "${variants[@]}"; do
		for name in "${cases[@]#test_}"; do
			scratch=$(mktemp -d)
			(run_strictly run_case "$name") > "$scratch.log" 2>&1
			status=$?
			[ $status = 0 ] || sed 's/^/# /' "$scratch.log"
			ktap_test_result "${variant:+$variant.}$name" test $status = 0
			rm -rf "$scratch" "$scratch.log"
		done
	done
	ktap_finished
}
