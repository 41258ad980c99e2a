# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules". Beside each series that must fire stands one that must not.
rule_files:
  - alerts.yml

tests:
  - name: jobs are summed over ports and hosts
    interval: 1m
    input_series:
      - series: rdmastat_job_transmit_bytes_total{instance="a",job_name="slurm:1",device="d0"}
        values: 0+600x10
      - series: rdmastat_job_receive_bytes_total{instance="a",job_name="slurm:1",device="d0"}
        values: 0+60x10
      - series: rdmastat_job_transmit_bytes_total{instance="b",job_name="slurm:1",device="d1"}
        values: 0+120x10
      - series: rdmastat_job_receive_bytes_total{instance="b",job_name="slurm:1",device="d1"}
        values: 0+0x10
    promql_expr_test:
      - expr: round(job_name:rdmastat_job_bytes:rate5m)
        eval_time: 10m
        exp_samples:
          - labels: '{job_name="slurm:1"}'
            value: 13

  - name: a link goes down, and another did long ago
    interval: 1m
    input_series:
      - series: rdmastat_port_events_total{device="d0",port="1",counter="link_downed"}
        values: 0x5 1x5
      - series: rdmastat_port_events_total{device="d1",port="1",counter="link_downed"}
        values: 3x10
    alert_rule_test:
      - {alertname: RdmaLinkWentDown, eval_time: 4m}
      - alertname: RdmaLinkWentDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, device: d0, port: 1, counter: link_downed}
            exp_annotations:
              summary: d0/1 lost its link

  - name: errors that go on, and a single burst
    interval: 1m
    input_series:
      - series: rdmastat_port_events_total{device="d0",port="1",class="error",counter="symbol_error"}
        values: 0+1x20
      - series: rdmastat_port_events_total{device="d1",port="1",class="error",counter="symbol_error"}
        values: 0x11 900x9
      - series: rdmastat_port_events_total{device="d0",port="1",class="other",counter="rx_read_requests"}
        values: 0+9x20
    alert_rule_test:
      - {alertname: RdmaPortErrors, eval_time: 9m}
      - alertname: RdmaPortErrors
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, device: d0, port: 1, class: error, counter: symbol_error}
            exp_annotations:
              summary: symbol_error keeps rising on d0/1

  - name: the causes of retries add up
    interval: 1m
    input_series:
      - series: rdmastat_job_events_total{instance="a",job_name="slurm:1",class="retry",counter="x"}
        values: 0+4000x20
      - series: rdmastat_job_events_total{instance="a",job_name="slurm:1",class="retry",counter="y"}
        values: 0+4000x20
      - series: rdmastat_job_events_total{instance="a",job_name="slurm:2",class="retry",counter="x"}
        values: 0+4000x20
    alert_rule_test:
      - {alertname: RdmaJobRetransmits, eval_time: 9m}
      - alertname: RdmaJobRetransmits
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, job_name: "slurm:1"}
            exp_annotations:
              summary: slurm:1 retransmits more than 100 times a second

  - name: a saturated error counter
    interval: 1m
    input_series:
      - series: rdmastat_port_saturated{device="d0",port="1",counter="link_downed"}
        values: 1x12
      - series: rdmastat_port_saturated{device="d0",port="1",counter="port_xmit_wait"}
        values: 1x12
    alert_rule_test:
      - {alertname: RdmaCounterSaturated, eval_time: 9m}
      - alertname: RdmaCounterSaturated
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: info, device: d0, port: 1, counter: link_downed}
            exp_annotations:
              summary: link_downed of d0/1 is stuck until it is reset

  - name: a source that stays down, and one that recovers
    interval: 1m
    input_series:
      - series: rdmastat_port_source_up{device="d0",source="queue"}
        values: 0x7
      - series: rdmastat_port_source_up{device="d1",source="queue"}
        values: 0 0 1 0x4
    alert_rule_test:
      - {alertname: RdmaCountersStale, eval_time: 4m}
      - alertname: RdmaCountersStale
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, device: d0, source: queue}
            exp_annotations:
              summary: d0 does not answer for its queue counters

  - name: a new generation
    interval: 1m
    input_series:
      - series: rdmastat_device_generation{device="d0"}
        values: 1x3 3x3
      - series: rdmastat_device_generation{device="d1"}
        values: 2x7
    alert_rule_test:
      - {alertname: RdmaDeviceRestarted, eval_time: 2m}
      - alertname: RdmaDeviceRestarted
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: info, device: d0}
            exp_annotations:
              summary: d0 registered again, which turns tracking off

  - name: QPs missed now, and long ago
    interval: 1m
    input_series:
      - series: rdmastat_port_missed_qps_total{device="d0",port="1"}
        values: 0x3 2x3
      - series: rdmastat_port_missed_qps_total{device="d1",port="1"}
        values: 5x7
    alert_rule_test:
      - {alertname: RdmaTrackingMissesQps, eval_time: 2m}
      - alertname: RdmaTrackingMissesQps
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: info, device: d0, port: 1}
            exp_annotations:
              summary: Some QPs of d0/1 count for no job

  - name: our file is old, and so is another
    interval: 1m
    input_series:
      - series: node_textfile_mtime_seconds{file="/var/lib/rdmastat.prom"}
        values: 0x13
      - series: node_textfile_mtime_seconds{file="/var/lib/apt.prom"}
        values: 0x13
    alert_rule_test:
      - {alertname: RdmaMetricsNotWritten, eval_time: 9m}
      - alertname: RdmaMetricsNotWritten
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, file: /var/lib/rdmastat.prom}
            exp_annotations:
              summary: rdmastat has not written its metrics for ten minutes
