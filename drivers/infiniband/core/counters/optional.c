// SPDX-License-Identifier: GPL-2.0
/*
 * Counters that cost data-path time, and so count only while an administrator
 * wants them. Their totals carry on where they were when they are enabled again.
 *
 * A change is all or nothing: prepare does what can fail, and is followed by
 * either commit or abort. @wanted has a bit for each total of the port.
 */
#include "engine.h"

static unsigned long group_wanted(const struct rdma_stat_group *group, const unsigned long *wanted)
{
	if (!stat_group_is(group, RDMA_STAT_OPTIONAL))
		return 0;
	return bitmap_read(wanted, group->base, group->num_fields);
}

/* Free the sources of the tables that have no field enabled. */
void stat_optional_abort(struct rdma_stat_port *port)
{
	struct rdma_stat_group *group;

	lockdep_assert_held(&port->stats->config);

	stat_for_each_group(group, port) {
		if (group->optional && !group->enabled) {
			stat_source_discard(group->optional);
			group->optional = NULL;
		}
	}
}

int stat_optional_prepare(struct rdma_stat_port *port, const unsigned long *wanted,
			  struct netlink_ext_ack *extack)
{
	struct rdma_stat_source *source;
	struct rdma_stat_group *group;

	stat_for_each_group(group, port) {
		if (group->optional || !group_wanted(group, wanted))
			continue;

		source = stat_source_create(group, NULL, false);
		if (IS_ERR(source)) {
			NL_SET_ERR_MSG_FMT(extack, "Cannot enable the %s counters",
					   group->table->name);
			stat_optional_abort(port);
			return PTR_ERR(source);
		}
		group->optional = source;
	}
	return 0;
}

void stat_optional_commit(struct rdma_stat_port *port, const unsigned long *wanted)
{
	struct rdma_stat_group *group;

	scoped_guard(spinlock, &port->lock) {
		stat_for_each_group(group, port)
			group->enabled = group_wanted(group, wanted);
	}
	stat_optional_abort(port);
}
