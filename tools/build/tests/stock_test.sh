#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The same operations on the stock kernel and on the series, and what comes of them.

top=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=tools/testing/selftests/rdma/lib/test.sh
. "$top/tools/testing/selftests/rdma/lib/test.sh"

# on_both NAME COMMAND: leaves its outputs in the files $stock and $ours.
on_both()
{
	local other

	stock=$top/build/stock/$1.log ours=$top/build/patched/$1.log
	"$top/tools/build/vm" -t 800 stock "$2" > "$stock" &
	other=$!
	"$top/tools/build/vm" -t 800 patched "$2" > "$ours"
	wait $other
}

test_every_difference_is_in_the_manual()
{
	local files

	on_both abi abi_transcript
	"$top/tools/build/abi-compare" --all "$stock" "$ours"

	# hw_counters/ has an entry for any name.
	files=$(sed -n 's|^[^ ]* \(counters/[^:]\+\): mode .*|\1|p' "$ours" | sort -u)
	expect_eq "$(wc -l <<< "$files")" 21
	expect_eq "$(grep -vxFf <(grep -rh '^What:.*infiniband' "$top"/{.,build/source}/Documentation/ABI |
		grep -o 'counters/.*') <<< "$files")" ''
}

test_rdma_core_suite_has_the_same_results()
{
	on_both rdma-core 'rdma-core-suite rxe0'
	# That one does not wait for the completions that it needs, and may fail anywhere.
	diff -I test_resize_cq "$stock" "$ours"
	[ "$(grep -c ' ok$' "$ours")" -ge 80 ]
}

# The second guest finds the first one's record.
test_card_check_runs_on_rxe()
{
	local records=$top/build/stock/card check="tools/build/card"

	rm -rf "$records"
	mkdir "$records"
	"$top/tools/build/vm" -t 800 stock "export RECORDS=/tmp/card
		$check rxe0 &> /tmp/log && tar -cC /tmp/card . | base64" | base64 -d | tar -xC "$records"
	"$top/tools/build/vm" -t 800 patched "export RECORDS=/tmp/card; cp -r '$records' /tmp/card
		$check rxe0" | tee "$scratch/out"
	grep -E '^  rdma_sends +100 +100 ' "$scratch/out"
	expect_in "$(< "$scratch/out")" 'rxe0/1 agrees with stock'
}

run_cases "$@"
