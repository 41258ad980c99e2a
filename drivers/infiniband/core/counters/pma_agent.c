// SPDX-License-Identifier: GPL-2.0
/*
 * The engine as the performance management agent of a port that has none.
 *
 * Such a port's counters/ and its replies to the fabric are another form of its
 * traffic totals. They are no source, so they cost no query of their own, and new
 * interfaces do not see the other fields, which are always zero.
 */
#include <linux/slab.h>
#include <rdma/ib_pma.h>
#include <rdma/ib_sysfs.h>

#include "engine.h"

/* In the order of both attributes. */
enum { XMIT_DATA, RCV_DATA, XMIT_PACKETS, RCV_PACKETS, NUM_TRAFFIC, ALWAYS_ZERO = NUM_TRAFFIC };

static const char * const total_names[NUM_TRAFFIC] = {
	"rdma_tx_bytes", "rdma_rx_bytes", "rdma_tx_packets", "rdma_rx_packets",
};

/**
 * struct agent_file - a file in counters/
 * @attr: for sysfs
 * @field: what it shows
 * @served: when it last did
 */
struct agent_file {
	struct ib_port_attribute attr;
	unsigned int field;
	ktime_t served;
};

/**
 * struct stat_pma_agent - a port's
 * @group: the table that counts traffic, or NULL if the port measures none
 * @totals: where each traffic field is in the port's view
 * @sweep: when a file last asked for new samples of all sets
 * @swept: when a file was first served after that
 * @dir: counters/
 * @attrs: its files, for sysfs
 * @files: the same, for us
 */
struct stat_pma_agent {
	struct rdma_stat_group *group;
	unsigned int totals[NUM_TRAFFIC];
	ktime_t sweep;
	ktime_t swept;
	struct attribute_group dir;
	struct attribute *attrs[STAT_PMA_FILES + 1];
	struct agent_file files[STAT_PMA_FILES];
};

/**
 * rdma_stat_add_agent - let the engine be a port's performance management agent
 * @port: as passed to describe_stats(), the only place to call this from
 *
 * It reports rdma_{tx,rx}_{bytes,packets}, if one of the port's tables has all four.
 * The driver's process_mad() passes what arrives on to rdma_stat_process_mad().
 *
 * Return: 0 or -ENOMEM.
 */
int rdma_stat_add_agent(struct rdma_stat_port *port)
{
	port->agent = kzalloc(sizeof(*port->agent), GFP_KERNEL);
	return port->agent ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_GPL(rdma_stat_add_agent);

static u64 traffic_value(struct rdma_stat_port *port, unsigned int field)
{
	u64 total = port->view->totals[port->agent->totals[field]];

	lockdep_assert_held(&port->lock);
	return field == XMIT_DATA || field == RCV_DATA ? total / 4 : total;
}

/*
 * As with an agent in firmware, one sample serves each file once, for a short time.
 * A new one is a sweep over all sets, even those that were made a moment ago and so
 * pass for fresh. Returns the time that the samples for @file must be later than.
 */
static ktime_t file_needs(struct rdma_stat_port *port, const struct agent_file *file)
{
	struct stat_pma_agent *agent = port->agent;
	ktime_t now = stat_now(), oldest, after;
	bool used, expired;

	spin_lock(&port->lock);
	oldest = stat_lane(port->view, agent->group)->oldest;
	used = max(agent->sweep, oldest) <= file->served;
	expired = agent->swept >= agent->sweep &&
		  max(agent->swept, oldest) < now - ms_to_ktime(STAT_PMA_MAX_AGE);
	if (used || expired)
		agent->sweep = now;
	after = max(agent->sweep, file->served);
	spin_unlock(&port->lock);
	return after;
}

static u64 file_serve(struct rdma_stat_port *port, struct agent_file *file)
{
	u64 value;

	spin_lock(&port->lock);
	file->served = stat_now();
	if (port->agent->swept < port->agent->sweep)
		port->agent->swept = file->served;
	value = traffic_value(port, file->field);
	spin_unlock(&port->lock);
	return value;
}

static ssize_t file_show(struct ib_device *device, u32 port_num, struct ib_port_attribute *attr,
			 char *buf)
{
	struct agent_file *file = container_of(attr, struct agent_file, attr);
	struct rdma_stat_port *port = stat_port(device, port_num);

	if (file->field == ALWAYS_ZERO)
		return sysfs_emit(buf, "0\n");

	return stat_port_refresh(port->agent->group, STAT_PMA_MAX_AGE, file_needs(port, file)) ?:
	       sysfs_emit(buf, "%llu\n", file_serve(port, file));
}

static bool find_traffic(struct stat_pma_agent *agent, const struct rdma_stat_group *group)
{
	unsigned int found = 0;

	for (unsigned int i = 0; i < group->num_fields; i++) {
		int field = match_string(total_names, NUM_TRAFFIC, group->fields[i].name);

		if (field >= 0) {
			agent->totals[field] = group->base + i;
			found++;
		}
	}
	return found == NUM_TRAFFIC;
}

/* For when the port's tables are final. */
void stat_pma_agent_start(struct rdma_stat_port *port)
{
	struct stat_pma_agent *agent = port->agent;
	struct attribute **attrs = agent->attrs;
	struct rdma_stat_group *group;

	stat_for_each_group(group, port) {
		if (find_traffic(agent, group)) {
			agent->group = group;
			break;
		}
	}

	for (unsigned int i = agent->group ? 0 : NUM_TRAFFIC; i < STAT_PMA_FILES; i++) {
		struct agent_file *file = &agent->files[i];

		file->field = min_t(unsigned int, i, ALWAYS_ZERO);
		file->attr.show = file_show;
		*attrs = &file->attr.attr;
		sysfs_attr_init(*attrs);
		(*attrs)->name = stat_pma_file_name(i);
		(*attrs++)->mode = 0444;
	}
	agent->dir.name = "counters";
	agent->dir.attrs = agent->attrs;
}

const struct attribute_group *stat_pma_agent_dir(struct rdma_stat_port *port)
{
	return &port->agent->dir;
}

static int put_traffic(struct rdma_stat_port *port, __be16 attr_id, void *data)
{
	struct ib_pma_portcounters_ext *wide = data;
	struct ib_pma_portcounters *narrow = data;
	u64 values[NUM_TRAFFIC];
	int err;

	err = stat_port_refresh(port->agent->group, 0, STAT_NEVER);
	if (err)
		return err;

	scoped_guard(spinlock, &port->lock) {
		for (unsigned int i = 0; i < NUM_TRAFFIC; i++)
			values[i] = traffic_value(port, i);
	}

	if (attr_id == IB_PMA_PORT_COUNTERS_EXT) {
		wide->port_xmit_data = cpu_to_be64(values[XMIT_DATA]);
		wide->port_rcv_data = cpu_to_be64(values[RCV_DATA]);
		wide->port_xmit_packets = cpu_to_be64(values[XMIT_PACKETS]);
		wide->port_rcv_packets = cpu_to_be64(values[RCV_PACKETS]);
		return 0;
	}

	for (unsigned int i = 0; i < NUM_TRAFFIC; i++)
		values[i] = min_t(u64, values[i], U32_MAX);
	narrow->port_xmit_data = cpu_to_be32(values[XMIT_DATA]);
	narrow->port_rcv_data = cpu_to_be32(values[RCV_DATA]);
	narrow->port_xmit_packets = cpu_to_be32(values[XMIT_PACKETS]);
	narrow->port_rcv_packets = cpu_to_be32(values[RCV_PACKETS]);
	return 0;
}

/* Returns the status of the reply. Totals never fall, so there is no clearing them. */
static u16 answer(struct rdma_stat_port *port, const struct ib_pma_mad *request, void *data)
{
	const struct ib_mad_hdr *header = &request->mad_hdr;
	struct ib_class_port_info *info = data;

	if (header->method != IB_MGMT_METHOD_GET)
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;

	if (header->attr_id == IB_PMA_CLASS_PORT_INFO) {
		info->base_version = IB_MGMT_BASE_VERSION;
		info->class_version = 1;
		info->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH;
		return IB_MGMT_MAD_STATUS_SUCCESS;
	}
	if (!port->agent->group || (header->attr_id != IB_PMA_PORT_COUNTERS &&
				    header->attr_id != IB_PMA_PORT_COUNTERS_EXT))
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;

	/* Both attributes begin by repeating which port and counters were selected. */
	memcpy(data, request->data, offsetofend(struct ib_pma_portcounters, counter_select));
	if (put_traffic(port, header->attr_id, data))
		return IB_MGMT_MAD_STATUS_BUSY;
	return IB_MGMT_MAD_STATUS_SUCCESS;
}

/**
 * rdma_stat_process_mad - answer a performance query from a port's totals
 * @device: the device
 * @port_num: a port for which describe_stats() called rdma_stat_add_agent()
 * @in: any datagram that has arrived there
 * @out: the reply
 *
 * Return: as for process_mad(). What is no request to this agent is left to others.
 */
int rdma_stat_process_mad(struct ib_device *device, u32 port_num, const struct ib_mad *in,
			  struct ib_mad *out)
{
	struct ib_pma_mad *reply = (struct ib_pma_mad *)out;
	u16 status;

	if (in->mad_hdr.mgmt_class != IB_MGMT_CLASS_PERF_MGMT ||
	    (in->mad_hdr.method != IB_MGMT_METHOD_GET && in->mad_hdr.method != IB_MGMT_METHOD_SET))
		return IB_MAD_RESULT_SUCCESS;

	*reply = (struct ib_pma_mad){ .mad_hdr = in->mad_hdr };
	status = answer(stat_port(device, port_num), (const struct ib_pma_mad *)in, reply->data);
	reply->mad_hdr.method = IB_MGMT_METHOD_GET_RESP;
	reply->mad_hdr.status = cpu_to_be16(status);
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}
EXPORT_SYMBOL_GPL(rdma_stat_process_mad);
