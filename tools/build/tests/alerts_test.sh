#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The Prometheus rules that come with rdmastat pass their own tests.

top=$(realpath "$(dirname "$0")/../../..")
# shellcheck source=../../testing/selftests/rdma/lib/test.sh
. "$top/tools/testing/selftests/rdma/lib/test.sh"

test_promtool_runs_every_rule()
{
	cd "$top/tools/rdmastat/share" || return
	"$top/build/unpacked/usr/bin/promtool" test rules alerts_test.yml
	expect_eq "$(sed -n 's/.*- alert: //p' alerts.yml)" \
		"$(sed -n 's/.*- alertname: //p' alerts_test.yml)"
}

run_cases "$@"
