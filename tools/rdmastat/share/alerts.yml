# SPDX-License-Identifier: GPL-2.0
# Prometheus rules for the output of "rdmastat metrics". They assume that it is
# written at least once a minute. The thresholds are starting points.
groups:
  - name: rdmastat
    rules:
      - record: job_name:rdmastat_job_bytes:rate5m
        expr: |
          sum by (job_name) (
            rate(rdmastat_job_transmit_bytes_total[5m])
            + rate(rdmastat_job_receive_bytes_total[5m]))

      - alert: RdmaLinkWentDown
        expr: increase(rdmastat_port_events_total{counter="link_downed"}[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} lost its link"

      - alert: RdmaPortErrors
        expr: rate(rdmastat_port_events_total{class="error",counter!="link_downed"}[5m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.counter }} keeps rising on {{ $labels.device }}/{{ $labels.port }}"

      - alert: RdmaJobRetransmits
        expr: |
          sum by (instance, job_name) (rate(rdmastat_job_events_total{class="retry"}[5m])) > 100
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} retransmits more than 100 times a second"

      - alert: RdmaCounterSaturated
        expr: rdmastat_port_saturated{counter!="port_xmit_wait"} == 1
        for: 10m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.device }}/{{ $labels.port }} is stuck until it is reset"

      - alert: RdmaCountersStale
        expr: rdmastat_port_source_up == 0 or rdmastat_device_source_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} does not answer for its {{ $labels.source }} counters"

      - alert: RdmaDeviceRestarted
        expr: changes(rdmastat_device_generation[15m]) > 0
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.device }} registered again, which turns tracking off"

      - alert: RdmaTrackingMissesQps
        expr: increase(rdmastat_port_missed_qps_total[15m]) > 0
        labels:
          severity: info
        annotations:
          summary: "Some QPs of {{ $labels.device }}/{{ $labels.port }} count for no job"

      - alert: RdmaMetricsNotWritten
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?rdmastat\\.prom"} > 600
        labels:
          severity: warning
        annotations:
          summary: "rdmastat has not written its metrics for ten minutes"
