// SPDX-License-Identifier: GPL-2.0
/* The life of a verbs counters object, with the wrong turns that stock survives. */
#include "counters.h"
#include "transcript.h"

static void read_values(struct dut *dut, const char *when, struct ibv_counters *counters,
			unsigned int room, __u32 flags)
{
	uint64_t values[4] = { 99, 99, 99, 99 };

	transcript_case(dut, "read counters %s, room for %u, flags %u", when, room, flags);
	transcript_outcome(ibv_read_counters(counters, values, room, flags));
	transcript_line("values %lu %lu %lu %lu", values[0], values[1], values[2], values[3]);
}

static struct ibv_flow *attach(struct dut *dut, const char *what, struct flow_request request)
{
	struct ibv_flow *flow = flow_try(dut, flow_qp(dut), &request);

	transcript_case(dut, "create %s", what);
	transcript_outcome(flow ? 0 : errno);
	return flow;
}

static void transcribe_life(struct dut *dut)
{
	struct ibv_counters *counters = counters_create(dut);
	struct ibv_flow *flows[2];

	read_values(dut, "with no flow", counters, 2, 0);
	attach(dut, "a flow that contradicts itself",
	       (struct flow_request){ 1, .bad = true, .counters = counters });
	read_values(dut, "after that failure", counters, 2, 0);

	flows[0] = attach(dut, "a counted flow", (struct flow_request){ 1, .counters = counters });
	flows[1] = attach(dut, "a second one that drops",
			  (struct flow_request){ 2, .drop = true, .counters = counters });
	flow_inject(dut, 1, 3);
	flow_inject(dut, 2, 4);
	for (unsigned int room = 0; room <= 4; room++)
		read_values(dut, "of two flows", counters, room, 0);
	for (__u32 flags = 1; flags <= 2; flags++)
		read_values(dut, "of two flows", counters, 2, flags);
	transcript_case(dut, "destroy counters in use");
	transcript_outcome(ibv_destroy_counters(counters));

	must(!ibv_destroy_flow(flows[0]));
	read_values(dut, "after one flow has gone", counters, 2, 0);
	must(!ibv_destroy_flow(flows[1]));
	read_values(dut, "after both have gone", counters, 2, 0);

	flows[0] = attach(dut, "another flow", (struct flow_request){ 3, .counters = counters });
	flow_inject(dut, 3, 1);
	read_values(dut, "used again", counters, 2, 0);
	must(!ibv_destroy_flow(flows[0]));
	transcript_case(dut, "destroy counters");
	transcript_outcome(ibv_destroy_counters(counters));
}

/* One object for each way of describing points. */
static void transcribe_points(struct dut *dut)
{
	static const struct {
		const char *name;
		unsigned int count;
		__u32 packets, bytes;
	} layouts[] = {
		{ "with no point" }, { "with one point at 2", 1, 2 },
		{ "with both points at 1", 2, 1, 1 }, { "with points at 3 and 0", 2, 3, 0 },
		{ "with a point at 1000", 1, 1000 },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(layouts); i++) {
		struct flow_request request = { 1, .counters = counters_create_empty(dut) };
		struct ibv_flow *flow;
		char what[64];

		if (layouts[i].count > 0)
			counters_add_point(request.counters, IBV_COUNTER_PACKETS,
					   layouts[i].packets);
		if (layouts[i].count > 1)
			counters_add_point(request.counters, IBV_COUNTER_BYTES, layouts[i].bytes);
		snprintf(what, sizeof(what), "a flow %s", layouts[i].name);
		flow = attach(dut, what, request);
		flow_inject(dut, 1, 5);
		read_values(dut, layouts[i].name, request.counters, 4, 0);
		must((!flow || !ibv_destroy_flow(flow)) && !ibv_destroy_counters(request.counters));
	}
}

void transcribe_verbs(struct dut *dut)
{
	__u32 object;
	int err = rdmastat_create_counters(rdmastat(dut), &object);

	transcript_case(dut, "create counters by ioctl");
	transcript_outcome(err);
	must(err || !rdmastat_destroy_counters(rdmastat(dut), object));

	/* On a card, these flows would take packets from their owners. */
	if (dut->kind == &dut_mlx5_roce) {
		transcribe_life(dut);
		transcribe_points(dut);
	}
}
