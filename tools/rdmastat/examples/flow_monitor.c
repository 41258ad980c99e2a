// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: flow_monitor DEVICE SECONDS ADDRESS...
 *
 * Steer the packets for each IPv4 address to a raw-packet QP, and print once a
 * second how many there have been. One call reads all flows. Needs CAP_NET_RAW.
 */
#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

#include "example.h"

enum { PACKETS, BYTES, NUM_VALUES };

static struct ibv_flow *steer(struct ibv_qp *qp, const char *address)
{
	struct {
		struct ibv_flow_attr attr;
		struct ibv_flow_spec_ipv4 ipv4;
	} rule = {
		.attr = { .size = sizeof(rule), .num_of_specs = 1, .port = 1 },
		.ipv4 = { .type = IBV_FLOW_SPEC_IPV4, .size = sizeof(rule.ipv4) },
	};

	rule.ipv4.mask.dst_ip = INADDR_BROADCAST;
	if (!inet_pton(AF_INET, address, &rule.ipv4.val.dst_ip))
		errx(2, "%s is not an IPv4 address", address);
	return need(ibv_create_flow(qp, &rule.attr), "create a flow");
}

int main(int argc, char **argv)
{
	static const struct rdmastat_point points[] = {
		{ RDMASTAT_PACKETS, PACKETS },
		{ RDMASTAT_BYTES, BYTES },
	};
	struct rdmastat_verbs *verbs;
	char **addresses = argv + 3;
	uint32_t *counters;
	int count = argc - 3;
	struct ibv_qp *qp;
	uint64_t *values;

	if (count < 1)
		errx(2, "usage: flow_monitor DEVICE SECONDS ADDRESS...");

	qp = open_qp(argv[1], IBV_QPT_RAW_PACKET);
	verbs = need(rdmastat_verbs_open(qp->context), "open librdmastat");
	counters = need(calloc(count, sizeof(*counters)), "allocate");
	values = need(calloc(count, NUM_VALUES * sizeof(*values)), "allocate");

	for (int i = 0; i < count; i++) {
		struct ibv_flow *flow = steer(qp, addresses[i]);

		check(rdmastat_create_counters(verbs, &counters[i]), "create counters");
		check(rdmastat_attach(verbs, counters[i], flow->handle, points, NUM_VALUES),
		      "attach");
	}

	for (int left = atoi(argv[2]);; left--) {
		check(rdmastat_read_counters(verbs, counters, count, values, NUM_VALUES, 0, NULL),
		      "read");
		for (int i = 0; i < count; i++)
			printf("%-15s %llu packets, %llu bytes\n", addresses[i],
			       (unsigned long long)values[i * NUM_VALUES + PACKETS],
			       (unsigned long long)values[i * NUM_VALUES + BYTES]);
		fflush(stdout);
		if (left <= 0)
			return 0;
		sleep(1);
	}
}
