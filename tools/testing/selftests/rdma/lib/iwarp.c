// SPDX-License-Identifier: GPL-2.0
/* Both ends of an iWARP connection, made by one thread. */
#include <arpa/inet.h>
#include <rdma/rdma_cma.h>

#include "verbs.h"

#define RESOLVE_MS 10000

static struct rdma_cm_id *new_id(void)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();
	struct rdma_cm_id *id;

	must(channel);
	must(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
	return id;
}

static struct rdma_cm_id *await(struct rdma_cm_id *id, enum rdma_cm_event_type type)
{
	struct rdma_cm_event *event;

	must(!rdma_get_cm_event(id->channel, &event));
	if (event->event != type)
		die("%s in place of %s", rdma_event_str(event->event), rdma_event_str(type));
	id = event->id;
	rdma_ack_cm_event(event);
	return id;
}

void iwarp_connect(struct dut *dut, struct ibv_qp *active, struct ibv_qp *passive)
{
	struct rdma_conn_param param = { .initiator_depth = 1, .responder_resources = 1 };
	struct rdma_cm_id *listener = new_id(), *client = new_id(), *server;
	struct sockaddr_in address = { .sin_family = AF_INET };

	must(dut->kind->address && inet_aton(dut->kind->address, &address.sin_addr));
	must(!rdma_bind_addr(listener, (struct sockaddr *)&address));
	must(!rdma_listen(listener, 1));

	must(!rdma_resolve_addr(client, NULL, rdma_get_local_addr(listener), RESOLVE_MS));
	await(client, RDMA_CM_EVENT_ADDR_RESOLVED);
	must(!rdma_resolve_route(client, RESOLVE_MS));
	await(client, RDMA_CM_EVENT_ROUTE_RESOLVED);

	param.qp_num = active->qp_num;
	must(!rdma_connect(client, &param));
	server = await(listener, RDMA_CM_EVENT_CONNECT_REQUEST);
	param.qp_num = passive->qp_num;
	must(!rdma_accept(server, &param));
	await(server, RDMA_CM_EVENT_ESTABLISHED);
	await(client, RDMA_CM_EVENT_ESTABLISHED);
	must(!rdma_destroy_id(listener));
}
