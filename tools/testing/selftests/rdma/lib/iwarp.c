// SPDX-License-Identifier: GPL-2.0
/* Both ends of an iWARP connection, made by one thread. One may be a plain TCP socket. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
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

static struct rdma_cm_id *bound_id(struct dut *dut)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	struct rdma_cm_id *id = new_id();

	must(dut->kind->address && inet_aton(dut->kind->address, &address.sin_addr));
	must(!rdma_bind_addr(id, (struct sockaddr *)&address));
	return id;
}

static struct rdma_conn_param param_for(const struct ibv_qp *qp)
{
	return (struct rdma_conn_param){
		.initiator_depth = 1, .responder_resources = 1, .qp_num = qp->qp_num,
	};
}

static void accept_one(struct rdma_cm_id *listener, struct ibv_qp *qp)
{
	struct rdma_cm_id *server = await(listener, RDMA_CM_EVENT_CONNECT_REQUEST);
	struct rdma_conn_param param = param_for(qp);

	must(!rdma_accept(server, &param));
	await(server, RDMA_CM_EVENT_ESTABLISHED);
}

void iwarp_connect(struct dut *dut, struct ibv_qp *active, struct ibv_qp *passive)
{
	struct rdma_cm_id *listener = bound_id(dut), *client = new_id();
	struct rdma_conn_param param = param_for(active);

	must(!rdma_listen(listener, 1));
	must(!rdma_resolve_addr(client, NULL, rdma_get_local_addr(listener), RESOLVE_MS));
	await(client, RDMA_CM_EVENT_ADDR_RESOLVED);
	must(!rdma_resolve_route(client, RESOLVE_MS));
	await(client, RDMA_CM_EVENT_ROUTE_RESOLVED);

	must(!rdma_connect(client, &param));
	accept_one(listener, passive);
	await(client, RDMA_CM_EVENT_ESTABLISHED);
	must(!rdma_destroy_id(listener));
}

int iwarp_connect_socket(struct dut *dut, struct ibv_qp *qp, bool crc)
{
	struct {
		char key[16];
		__u8 flags, revision;
		__be16 private_length;
	} mpa = { "MPA ID Req Frame", crc ? 0x40 : 0, 1 };
	struct rdma_cm_id *listener = bound_id(dut);
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	must(!rdma_listen(listener, 1));
	must(!setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)));
	must(!connect(fd, rdma_get_local_addr(listener), sizeof(struct sockaddr_in)));

	must(send(fd, &mpa, sizeof(mpa), 0) == sizeof(mpa));
	accept_one(listener, qp);
	must(recv(fd, &mpa, sizeof(mpa), MSG_WAITALL) == sizeof(mpa) && !mpa.private_length);
	must(!rdma_destroy_id(listener));
	return fd;
}

struct ibv_qp *qp_create_by_cm(struct dut *dut)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1 } };
	struct rdma_cm_id *id = bound_id(dut);

	/* The connection manager wants objects of the context that it has opened. */
	dut->context = id->verbs;
	verbs_open(dut);
	attr.send_cq = dut->cq;
	attr.recv_cq = dut->cq;
	must(!rdma_create_qp(id, dut->pd, &attr));
	return id->qp;
}
