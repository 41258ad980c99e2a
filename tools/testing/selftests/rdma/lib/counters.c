// SPDX-License-Identifier: GPL-2.0
/* Flows, WQs and verbs counters objects. */
#include <arpa/inet.h>

#include "counters.h"
#include "sim.h"

/* A table holds 65,536 entries, of which one kind of match cannot have all. */
#define FLOWS_PER_PRIORITY	50000
#define FIRST_ADDRESS		0x0a000000
#define MAX_VALUES		8

const struct rdmastat_point flow_points[NUM_VALUES] = {
	{ RDMASTAT_PACKETS, PACKETS },
	{ RDMASTAT_BYTES, BYTES },
};

struct ibv_qp *flow_qp(struct dut *dut)
{
	static struct ibv_qp *qp;

	if (!qp || qp->context != dut->context)
		qp = qp_create(dut, IBV_QPT_RAW_PACKET, IBV_QPS_RTR);
	return qp;
}

struct rdmastat_verbs *rdmastat(struct dut *dut)
{
	static struct ibv_context *context;
	static struct rdmastat_verbs *verbs;

	verbs_open(dut);
	if (context != dut->context) {
		context = dut->context;
		verbs = rdmastat_verbs_open(context);
	}
	must(verbs);
	return verbs;
}

/* Specs follow each other without padding. */
static void add_spec(struct ibv_flow_attr *attr, const void *spec, size_t size)
{
	struct ibv_flow_spec *copy = (void *)attr + attr->size;

	memcpy(copy, spec, size);
	copy->hdr.size = size;
	attr->size += size;
	attr->num_of_specs++;
}

#define ADD_SPEC(attr, kind, ...) \
	add_spec(attr, &(struct ibv_flow_spec_##kind){ __VA_ARGS__ }, \
		 sizeof(struct ibv_flow_spec_##kind))

struct ibv_flow *flow_try(struct dut *dut, struct ibv_qp *qp, const struct flow_request *request)
{
	union {
		struct ibv_flow_attr attr;
		char room[sizeof(struct ibv_flow_attr) + 5 * sizeof(struct ibv_flow_spec)];
	} flow = { .attr = {
		.type = request->type,
		.size = sizeof(flow.attr),
		.priority = request->number / FLOWS_PER_PRIORITY,
		.port = dut->port,
		.flags = request->flags,
	} };

	if (request->type == IBV_FLOW_ATTR_NORMAL)
		ADD_SPEC(&flow.attr, ipv4, .type = IBV_FLOW_SPEC_IPV4, .mask.dst_ip = ~0U,
			 .val.dst_ip = htonl(FIRST_ADDRESS + request->number));
	if (request->bad) {
		ADD_SPEC(&flow.attr, tcp_udp, .type = IBV_FLOW_SPEC_TCP);
		ADD_SPEC(&flow.attr, tcp_udp, .type = IBV_FLOW_SPEC_UDP);
	}
	if (request->drop)
		ADD_SPEC(&flow.attr, action_drop, .type = IBV_FLOW_SPEC_ACTION_DROP);
	if (request->counters)
		ADD_SPEC(&flow.attr, counter_action, .type = IBV_FLOW_SPEC_ACTION_COUNT,
			 .counters = request->counters);
	return ibv_create_flow(qp, &flow.attr);
}

struct ibv_flow *flow_create(struct dut *dut, unsigned int number, struct ibv_counters *counters)
{
	struct flow_request request = { .number = number, .counters = counters };
	struct ibv_flow *flow = flow_try(dut, flow_qp(dut), &request);

	must(flow);
	return flow;
}

void flow_inject(struct dut *dut, unsigned int number, __u64 packets)
{
	struct in_addr address = { htonl(FIRST_ADDRESS + number) };

	sim_inject(dut, "packet dmac=02:00:00:00:00:01 dst_ip=%s packets=%llu bytes=%llu",
		   inet_ntoa(address), packets, packets * FLOW_PACKET_SIZE);
}

struct ibv_wq *wq_create(struct dut *dut)
{
	struct ibv_wq_init_attr attr = { .wq_type = IBV_WQT_RQ, .max_wr = QP_DEPTH, .max_sge = 1 };
	struct ibv_wq *wq;

	verbs_open(dut);
	attr.pd = dut->pd;
	attr.cq = dut->cq;
	wq = ibv_create_wq(dut->context, &attr);
	must(wq);
	return wq;
}

struct ibv_counters *counters_create_empty(struct dut *dut)
{
	struct ibv_counters_init_attr attr = {};
	struct ibv_counters *counters;

	verbs_open(dut);
	counters = ibv_create_counters(dut->context, &attr);
	must(counters);
	return counters;
}

void counters_add_point(struct ibv_counters *counters, enum ibv_counter_description what,
			__u32 index)
{
	struct ibv_counter_attach_attr attr = { .counter_desc = what, .index = index };

	must(!ibv_attach_counters_point_flow(counters, &attr, NULL));
}

struct ibv_counters *counters_create(struct dut *dut)
{
	struct ibv_counters *counters = counters_create_empty(dut);

	counters_add_point(counters, IBV_COUNTER_PACKETS, PACKETS);
	counters_add_point(counters, IBV_COUNTER_BYTES, BYTES);
	return counters;
}

__u64 counters_value(struct ibv_counters *counters, unsigned int index)
{
	uint64_t values[MAX_VALUES];

	errno = ibv_read_counters(counters, values, MAX_VALUES, 0);
	must(!errno);
	return values[index];
}

__u32 object_create(struct dut *dut)
{
	__u32 object;

	errno = rdmastat_create_counters(rdmastat(dut), &object);
	must(!errno);
	return object;
}

int object_attach(struct dut *dut, __u32 object, __u32 target, const char *name, __u32 index)
{
	struct rdmastat_point point = { name, index };

	return -rdmastat_attach(rdmastat(dut), object, target, &point, 1);
}

int object_read(struct dut *dut, __u32 object, unsigned int index, __u64 *value)
{
	uint64_t values[MAX_VALUES] = {};
	int err = rdmastat_read_counters(rdmastat(dut), &object, 1, values, MAX_VALUES, 0, NULL);

	*value = values[index];
	return -err;
}

__u64 object_value(struct dut *dut, __u32 object, unsigned int index)
{
	__u64 value;

	errno = -object_read(dut, object, index, &value);
	must(!errno);
	return value;
}
