// SPDX-License-Identifier: GPL-2.0
/*
 * Firmware objects: their numbers, their counts, and the commands for the kinds
 * of which the model needs to know only that they exist.
 *
 * A new object takes the lowest free number, so that a driver which goes on
 * using a freed number soon hits someone else's object.
 */
#include <linux/slab.h>

#include "cx5.h"

const char * const cx5_kind_names[CX5_NR_KINDS] = {
	[CX5_UAR] = "uar",
	[CX5_PD] = "pd",
	[CX5_XRCD] = "xrcd",
	[CX5_TRANSPORT_DOMAIN] = "transport_domain",
	[CX5_MKEY] = "mkey",
	[CX5_EQ] = "eq",
	[CX5_CQ] = "cq",
	[CX5_SRQ] = "srq",
	[CX5_Q_COUNTER] = "q_counter",
	[CX5_QP] = "qp",
	[CX5_RQ] = "rq",
	[CX5_SQ] = "sq",
	[CX5_RQT] = "rqt",
	[CX5_TIR] = "tir",
	[CX5_TIS] = "tis",
	[CX5_FLOW_COUNTER] = "flow_counter",
	[CX5_FLOW_TABLE] = "flow_table",
	[CX5_FLOW_GROUP] = "flow_group",
	[CX5_FLOW_ENTRY] = "flow_entry",
	[CX5_FLOW_COUNTER_BYTES] = "flow_counter_bytes",
};

static struct xa_limit ids_of(enum cx5_kind kind)
{
	switch (kind) {
	case CX5_UAR:
		/* A UAR is a page of the BAR, after the registers. */
		return XA_LIMIT(16, CX5_BAR_SIZE / MLX5_ADAPTER_PAGE_SIZE - 1);
	case CX5_MKEY:
		/* Lower ones are the special keys. */
		return XA_LIMIT(16, GENMASK(23, 0));
	case CX5_EQ:
		return XA_LIMIT(1, U8_MAX);
	case CX5_Q_COUNTER:
		return XA_LIMIT(1, CX5_NR_SETS);
	case CX5_QP:
	case CX5_RQ:
	case CX5_SQ:
		return XA_LIMIT(256, 256 + BIT(CX5_LOG_MAX_QP) - 1);
	default:
		return XA_LIMIT(1, GENMASK(23, 0));
	}
}

static struct xarray *space_of(struct cx5 *cx5, enum cx5_kind kind)
{
	return &cx5->objects[kind == CX5_RQ || kind == CX5_SQ ? CX5_QP : kind];
}

void cx5_objects_init(struct cx5 *cx5)
{
	for (int kind = 0; kind < CX5_NR_KINDS; kind++)
		xa_init_flags(&cx5->objects[kind], XA_FLAGS_ALLOC);
}

void cx5_objects_clear(struct cx5 *cx5)
{
	struct cx5_object *object;
	unsigned long id;

	for (int kind = 0; kind < CX5_NR_KINDS; kind++) {
		xa_for_each(&cx5->objects[kind], id, object)
			kvfree(object);
		xa_destroy(&cx5->objects[kind]);
		cx5->sim.objects[kind] = 0;
	}
}

/* Make a zeroed object with one of @ids. Returns NULL if there is no room. */
void *cx5_new_at(struct cx5 *cx5, enum cx5_kind kind, size_t size, struct xa_limit ids)
{
	struct cx5_object *object = kvzalloc(size, GFP_KERNEL);

	if (!object || xa_alloc(space_of(cx5, kind), &object->id, object, ids, GFP_KERNEL)) {
		kvfree(object);
		return NULL;
	}
	object->kind = kind;
	cx5->sim.objects[kind]++;
	return object;
}

/* The same with the kind's usual numbers, and the one taken put into the reply. */
void *cx5_new(struct cx5 *cx5, enum cx5_kind kind, size_t size, void *out)
{
	struct cx5_object *object = cx5_new_at(cx5, kind, size, ids_of(kind));

	if (object)
		MLX5_SET(alloc_pd_out, out, pd, object->id);
	return object;
}

void *cx5_find(struct cx5 *cx5, enum cx5_kind kind, u32 id)
{
	struct cx5_object *object = xa_load(space_of(cx5, kind), id);

	return object && object->kind == kind ? object : NULL;
}

/* The status for a command that would destroy @object, which may be NULL. */
int cx5_check_unused(const struct cx5_object *object)
{
	if (!object)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	return object->users ? MLX5_CMD_STAT_BAD_RES_STATE_ERR : MLX5_CMD_STAT_OK;
}

void cx5_delete(struct cx5 *cx5, struct cx5_object *object)
{
	xa_erase(space_of(cx5, object->kind), object->id);
	cx5->sim.objects[object->kind]--;
	kvfree(object);
}

int cx5_create(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	if (!cx5_new(to_cx5(sim), op->arg, sizeof(struct cx5_object), out))
		return MLX5_CMD_STAT_LIM_ERR;
	return MLX5_CMD_STAT_OK;
}

/* A command on an object that changes nothing that the model keeps. */
int cx5_touch(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	if (!cx5_find(to_cx5(sim), op->arg, cx5_named_id(in)))
		return MLX5_CMD_STAT_BAD_RES_ERR;
	return MLX5_CMD_STAT_OK;
}

int cx5_destroy(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	struct cx5_object *object = cx5_find(to_cx5(sim), op->arg, cx5_named_id(in));
	int status = cx5_check_unused(object);

	if (!status)
		cx5_delete(to_cx5(sim), object);
	return status;
}
