#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdmastat metrics, up to a query of Debian's Prometheus on the guest's loopback.

# shellcheck source=lib/jobs.sh
. "$(dirname "$0")/lib/jobs.sh"

setup()
{
	add_tracking_rxe
}

test_promtool_accepts_all_drivers_and_any_name()
{
	rdmastat track on > /dev/null
	defer rdmastat track off
	send_messages rxe1 $'/a"\\\xff' 1 '/a"\\xff' 1 "$slurm/job_1/step_0" 3
	rdmastat metrics > "$scratch/text"
	promtool check metrics < "$scratch/text"
	expect_eq "$(sed 's/} .*//' "$scratch/text" | sort | uniq -d)" ''
	expect_in "$(< "$scratch/text")" "rdmastat_job_transmit_bytes_total{job_name=\"slurm:1\",\
cgroup=\"$slurm/job_1\",device=\"rxe1\",port=\"1\"} $((3 * message_bytes))"
	expect_eq "$(rdmastat metrics rxe1 -j | jq '[.[].samples[]] | length')" \
		"$(rdmastat metrics rxe1 | grep -vc '^#')"
}

test_a_removed_job_stays_in_the_attributed_total()
{
	send_messages rxe1 /gone 2
	remove_cgroups /gone
	expect_eq "$(rdmastat metrics rxe1 | grep '^rdmastat.*transmit_packets')" \
		"$(printf 'rdmastat_%s_transmit_packets_total{device="rxe1",port="1"} %s\n' \
			port 4 unattributed 0 attributed 4)"
}

test_output_is_replaced_whole_or_not_at_all()
{
	local file=$scratch/small/rdmastat.prom

	mkdir "$scratch/small"
	mount -t tmpfs -o size=12k none "$scratch/small"
	defer umount "$scratch/small"
	echo old > "$file"
	chmod 640 "$file"
	expect_status 1 'No space left' rdmastat metrics -o "$file"
	expect_eq "$(ls "$scratch/small") $(< "$file")" 'rdmastat.prom old'

	# Whoever has the old file open goes on reading that.
	exec 3< "$file"
	rdmastat metrics rxe1 -c rdma_tx_bytes -o "$file"
	expect_eq "$(cat <&3)" old
	exec 3<&-
	expect_in "$(< "$file")" rdmastat_port_transmit_bytes_total
	expect_eq "$(ls "$scratch/small") $(stat -c %a "$file")" 'rdmastat.prom 640'
	mkfifo "$scratch/pipe"
	expect_status 1 'no regular file' rdmastat metrics -o "$scratch/pipe"
}

busiest_is_known()
{
	rdmastat metrics rxe1 -o "$scratch/rdmastat.prom"
	curl -sf --noproxy '*' -o "$scratch/answer" http://127.0.0.1:9090/api/v1/query \
		--data-urlencode 'query=topk(1, job_name:rdmastat_job_bytes:rate5m > 0)' &&
		grep -q job_name "$scratch/answer"
}

test_prometheus_names_the_busiest_job()
{
	# The other job has moved more, but is idle now.
	send_messages rxe1 "$slurm/job_1/step_0" 1000
	hold send_messages -f rxe1 "$slurm/job_2/step_0" 1
	cat > "$scratch/prometheus.yml" <<-END
		global: {scrape_interval: 2s, evaluation_interval: 2s}
		rule_files: [$(realpath "$(dirname "$0")/../../../rdmastat/share/alerts.yml")]
		scrape_configs: [{job_name: node, static_configs: [{targets: ["127.0.0.1:9100"]}]}]
	END
	prometheus-node-exporter --web.listen-address=127.0.0.1:9100 \
		--web.disable-exporter-metrics \
		--collector.disable-defaults --collector.textfile \
		--collector.textfile.directory="$scratch" &
	defer stop $!
	prometheus --web.listen-address=127.0.0.1:9090 --config.file="$scratch/prometheus.yml" \
		--storage.tsdb.path="$scratch/data" --log.level=warn &
	defer stop $!

	# Under emulation, starting takes a while and so do two scrapes.
	eventually curl -sf --noproxy '*' http://127.0.0.1:9090/-/ready
	eventually busiest_is_known
	expect_eq "$(jq -r '.data.result[].metric.job_name' "$scratch/answer")" slurm:2
}

run_cases "$@"
