// SPDX-License-Identifier: GPL-2.0
/* The snapshots that the command line asks for, and what to say when there are none. */
#include <unistd.h>

#include "cmd.h"

struct rdmastat *connection(void)
{
	static struct rdmastat *rs;

	rs = rs ?: rdmastat_open();
	if (rs)
		return rs;
	if (errno != EPROTONOSUPPORT)
		err(EXIT_FAILURE, "cannot reach the kernel");
	if (!access("/sys/class/infiniband", F_OK))
		errx(EXIT_NO_INTERFACE, "this kernel's ib_core lacks the rdma-counters series");
	errx(EXIT_NO_INTERFACE, "ib_core is not loaded; load an RDMA driver, or: modprobe ib_core");
}

const char *kernel_error(int err)
{
	const char *explanation = rdmastat_explanation(connection());

	return *explanation ? brief_escape(explanation) : strerror(err);
}

static struct rdmastat_snapshot *try_snapshot(const struct rdmastat_filter *filter)
{
	int err = rdmastat_set_filter(connection(), filter);

	if (err)
		errx(err == E2BIG ? EXIT_USAGE : EXIT_FAILURE, "cannot ask for these names: %s",
		     strerror(err));
	return rdmastat_take_snapshot(connection());
}

static struct rdmastat_snapshot *taken(struct rdmastat_snapshot *snapshot)
{
	if (!snapshot)
		errx(EXIT_FAILURE, "cannot take a snapshot: %s", kernel_error(errno));
	return snapshot;
}

/* Ports without their counters, so that no device is queried. */
static struct rdmastat_filter ports_alone(void)
{
	static const char * const nothing = "-";

	return (struct rdmastat_filter){
		.scopes = BIT(RDMASTAT_SCOPE_PORT), .names = &nothing, .num_names = 1,
	};
}

static void refuse_link(void)
{
	struct rdmastat_filter filter = ports_alone();
	struct rdmastat_snapshot *ports = taken(try_snapshot(&filter));

	fprintf(stderr, "rdmastat: no device or port \"%s\"; %s", brief_escape(options.link),
		ports->num_records ? "there are:" : "there is no RDMA device");
	for (size_t i = 0; i < ports->num_records; i++)
		fprintf(stderr, " %s", link_name(ports->records[i]));
	fputc('\n', stderr);
	exit(EXIT_USAGE);
}

static struct rdmastat_snapshot *snapshot_of_link(const struct rdmastat_filter *filter)
{
	struct rdmastat_snapshot *snapshot = try_snapshot(filter);

	/* A name that is too long for any device fails the kernel's policy instead. */
	if (!snapshot && options.link && (errno == ENODEV || strlen(filter->dev_name) > 63))
		refuse_link();
	return taken(snapshot);
}

static int name_order(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void print_name(const void *node, VISIT visit, int depth)
{
	if (visit == postorder || visit == leaf)
		fprintf(stderr, " %s", brief_escape(*(char * const *)node));
}

static void refuse_counter(const char *name)
{
	struct rdmastat_filter filter = options.filter;
	struct rdmastat_snapshot *snapshot;
	void *names = NULL;

	filter.num_names = 0;
	snapshot = snapshot_of_link(&filter);
	for (size_t i = 0; i < snapshot->num_records; i++) {
		const struct rdmastat_record *record = snapshot->records[i];

		for (size_t j = 0; j < record->num_counters; j++)
			need(tsearch(record->counters[j].name, &names, name_order));
	}
	fprintf(stderr, "rdmastat: no counter \"%s\"; %s", brief_escape(name),
		names ? "there are:" : "there is none");
	twalk(names, print_name);
	fputc('\n', stderr);
	exit(EXIT_USAGE);
}

static bool has_counter(const struct rdmastat_snapshot *snapshot, const char *name)
{
	for (size_t i = 0; i < snapshot->num_records; i++) {
		if (rdmastat_find_counter(snapshot->records[i], name))
			return true;
	}
	return false;
}

/* The device and the counters that the user named exist. */
struct rdmastat_snapshot *first_snapshot(uint32_t scopes)
{
	struct rdmastat_snapshot *snapshot;

	options.filter.scopes = scopes;
	snapshot = snapshot_of_link(&options.filter);
	for (size_t i = 0; i < options.filter.num_names; i++) {
		if (!has_counter(snapshot, options.filter.names[i]))
			refuse_counter(options.filter.names[i]);
	}
	return snapshot;
}

/* NULL while the device, the cgroup or ib_core is gone, as during a reload. */
struct rdmastat_snapshot *next_snapshot(void)
{
	struct rdmastat_snapshot *snapshot = rdmastat_take_snapshot(connection());

	if (!snapshot && (errno == ENODEV || errno == ENOENT || errno == EPROTONOSUPPORT))
		return NULL;
	return taken(snapshot);
}

struct rdmastat_snapshot *chosen_ports(void)
{
	struct rdmastat_filter filter = ports_alone();

	filter.dev_name = options.filter.dev_name;
	filter.port = options.filter.port;
	return snapshot_of_link(&filter);
}
