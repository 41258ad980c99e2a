/* SPDX-License-Identifier: GPL-2.0 */
/* What the examples need of libibverbs. They end at the first error, and free nothing. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <err.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <rdmastat.h>
#include <stdlib.h>
#include <string.h>

static inline void check(int error, const char *what)
{
	if (error)
		errx(1, "cannot %s: %s", what, strerror(error));
}

static inline void *need(void *result, const char *what)
{
	if (!result)
		err(1, "cannot %s", what);
	return result;
}

/* A QP in RESET, with a context, a PD and a CQ of its own. */
static inline struct ibv_qp *open_qp(const char *name, enum ibv_qp_type type)
{
	struct ibv_device **device = need(ibv_get_device_list(NULL), "list devices");
	struct ibv_qp_init_attr attr = { .qp_type = type, .cap = { 1, 1, 1, 1, 0 } };
	struct ibv_context *context;

	while (*device && strcmp(ibv_get_device_name(*device), name))
		device++;
	if (!*device)
		errx(1, "no device is named %s", name);

	context = need(ibv_open_device(*device), "open the device");
	attr.send_cq = need(ibv_create_cq(context, 2, NULL, NULL, 0), "create a CQ");
	attr.recv_cq = attr.send_cq;
	return need(ibv_create_qp(need(ibv_alloc_pd(context), "allocate a PD"), &attr),
		    "create a QP");
}

#endif
