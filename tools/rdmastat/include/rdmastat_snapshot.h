/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Snapshots of all RDMA counters of a host, and their accounting by cgroup.
 * See rdmastat_open(3), rdmastat_take_snapshot(3) and rdmastat_track(3).
 */
#ifndef RDMASTAT_SNAPSHOT_H
#define RDMASTAT_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <rdma/rdmastat.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A connection to the kernel, for one thread at a time. */
struct rdmastat;

struct rdmastat *rdmastat_open(void);
void rdmastat_close(struct rdmastat *rs);
const char *rdmastat_explanation(const struct rdmastat *rs);

enum rdmastat_filter_flags {
	RDMASTAT_FILTER_MAX_AGE = 1,
};

/* A member that is zero leaves nothing out. */
struct rdmastat_filter {
	uint32_t flags;
	uint32_t max_age_ms;
	const char *dev_name;
	uint32_t port;
	uint32_t scopes;	/* bit N for the enum rdmastat_scope of value N */
	uint64_t cgroup_id;
	const char *const *names;
	size_t num_names;
};

struct rdmastat_source {
	const char *name;
	uint64_t sample_time_ns;
	uint64_t age_ns;
	int error;
	bool sampled;
};

struct rdmastat_counter {
	const char *name;
	const struct rdmastat_source *source;
	uint64_t value;
	uint8_t unit;		/* enum rdmastat_unit */
	uint8_t kind;		/* enum rdmastat_kind */
	bool saturated;
};

enum rdmastat_tracking {
	RDMASTAT_TRACKING_UNSUPPORTED,
	RDMASTAT_TRACKING_OFF,
	RDMASTAT_TRACKING_ON,
};

/* Only the library allocates the next two structures, so they may grow at the end. */
struct rdmastat_record {
	enum rdmastat_scope scope;
	uint32_t dev_index;
	const char *dev_name;
	uint64_t generation;
	uint32_t port;
	enum rdmastat_tracking tracking;
	uint64_t cgroup_id;
	const char *cgroup_path;
	uint64_t missed_qps;
	uint32_t qps;
	size_t num_sources;
	const struct rdmastat_source *sources;
	size_t num_counters;
	const struct rdmastat_counter *counters;
};

struct rdmastat_snapshot {
	size_t num_records;
	const struct rdmastat_record *const *records;
};

int rdmastat_set_filter(struct rdmastat *rs, const struct rdmastat_filter *filter);
struct rdmastat_snapshot *rdmastat_take_snapshot(struct rdmastat *rs);
void rdmastat_free_snapshot(struct rdmastat_snapshot *snapshot);
const struct rdmastat_counter *rdmastat_find_counter(const struct rdmastat_record *record,
						     const char *name);

enum rdmastat_track_flags {
	RDMASTAT_TRACK_ON = 1,
	RDMASTAT_TRACK_NO_TRAFFIC = 2,
};

struct rdmastat_track_result {
	uint64_t moved_qps;
	uint64_t missed_qps;
};

int rdmastat_track(struct rdmastat *rs, uint32_t dev_index, uint32_t port, uint32_t flags,
		   struct rdmastat_track_result *result);

#ifdef __cplusplus
}
#endif

#endif
