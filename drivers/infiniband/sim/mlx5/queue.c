// SPDX-License-Identifier: GPL-2.0
/*
 * QPs, RQs and SQs, and the TIRs and RQ tables that lead packets to an RQ.
 *
 * A queue holds a reference to the set that it counts in. A QP takes its set
 * from RESET to INIT, may change it in RTS, and gives it up in RESET. An RQ takes
 * its set when it is created or modified, and keeps it in every state.
 */
#include <linux/jhash.h>
#include <linux/mlx5/qp.h>

#include "cx5.h"

#define GSI_QPN		1
#define ANY_STATE	U8_MAX

struct cx5_rqt {
	struct cx5_object object;
	u16 max_size;
	u16 size;
	u32 rqns[];
};

struct cx5_tir {
	struct cx5_object object;
	enum cx5_kind kind;
	u32 target;
};

/* Move @queue to set @id, where 0 is none. */
static int bind_set(struct cx5 *cx5, struct cx5_queue *queue, u8 id)
{
	struct cx5_set *set = cx5_find(cx5, CX5_Q_COUNTER, id);

	if (id && !set)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	if (queue->set)
		queue->set->object.users--;
	queue->set = set;
	if (set)
		set->object.users++;
	return MLX5_CMD_STAT_OK;
}

/*
 * A queue in RESET. Of a send queue that completes on one of the kernel's CQs,
 * the model keeps the pages, which end the command.
 */
static struct cx5_queue *new_queue(struct cx5 *cx5, enum cx5_kind kind, bool gsi,
				   u32 send_cqn, const void *pages)
{
	unsigned int nr_pages = cx5_is_kernel_cq(cx5, send_cqn) ? cx5_pages_given(cx5, pages) : 0;
	struct cx5_queue *queue;
	size_t size = struct_size(queue, pages, nr_pages);

	if (gsi)
		queue = cx5_new_at(cx5, kind, size, XA_LIMIT(GSI_QPN, GSI_QPN));
	else
		queue = cx5_new(cx5, kind, size, cx5->out);
	if (!queue)
		return NULL;

	INIT_LIST_HEAD(&queue->sender.node);
	cx5_ring_keep_pages(&queue->sender.ring, queue->pages, pages, nr_pages);
	queue->sender.ring.log_stride = ilog2(MLX5_SEND_WQE_BB);
	queue->sender.number = queue->object.id;
	queue->sender.cqn = send_cqn;
	return queue;
}

static void delete_queue(struct cx5 *cx5, struct cx5_queue *queue)
{
	cx5_sender_enable(cx5, &queue->sender, false);
	bind_set(cx5, queue, 0);
	cx5_delete(cx5, &queue->object);
}

int cx5_destroy_queue(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	struct cx5_queue *queue = cx5_find(to_cx5(sim), op->arg, cx5_named_id(in));

	if (!queue)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	delete_queue(to_cx5(sim), queue);
	return MLX5_CMD_STAT_OK;
}

int cx5_create_qp(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	const void *qpc = MLX5_ADDR_OF(create_qp_in, in, qpc);
	struct cx5_sender *sender;
	struct cx5_queue *qp;

	qp = new_queue(to_cx5(sim), CX5_QP, MLX5_GET(qpc, qpc, st) == MLX5_QP_ST_QP1,
		       MLX5_GET(qpc, qpc, no_sq) ? 0 : MLX5_GET(qpc, qpc, cqn_snd),
		       MLX5_ADDR_OF(create_qp_in, in, pas));
	if (!qp)
		return MLX5_CMD_STAT_LIM_ERR;
	memcpy(qp->qpc, qpc, sizeof(qp->qpc));
	MLX5_SET(create_qp_out, out, qpn, qp->object.id);

	sender = &qp->sender;
	sender->doorbell_record = MLX5_GET64(qpc, qpc, dbr_addr);
	sender->ring.log_page_size = MLX5_GET(qpc, qpc, log_page_size);
	sender->ring.log_size = MLX5_GET(qpc, qpc, log_sq_size);
	/* The receive queue comes first in the buffer. */
	if (MLX5_GET(qpc, qpc, rq_type) == MLX5_NON_ZERO_RQ)
		sender->ring.offset = 16 << MLX5_GET(qpc, qpc, log_rq_stride)
					 << MLX5_GET(qpc, qpc, log_rq_size);
	return MLX5_CMD_STAT_OK;
}

static const struct transition {
	u16 opcode;
	u8 from, to;
} transitions[] = {
	{ MLX5_CMD_OP_RST2INIT_QP, MLX5_QPC_STATE_RST, MLX5_QPC_STATE_INIT },
	{ MLX5_CMD_OP_INIT2INIT_QP, MLX5_QPC_STATE_INIT, MLX5_QPC_STATE_INIT },
	{ MLX5_CMD_OP_INIT2RTR_QP, MLX5_QPC_STATE_INIT, MLX5_QPC_STATE_RTR },
	{ MLX5_CMD_OP_RTR2RTS_QP, MLX5_QPC_STATE_RTR, MLX5_QPC_STATE_RTS },
	{ MLX5_CMD_OP_RTS2RTS_QP, MLX5_QPC_STATE_RTS, MLX5_QPC_STATE_RTS },
	{ MLX5_CMD_OP_2ERR_QP, ANY_STATE, MLX5_QPC_STATE_ERR },
	{ MLX5_CMD_OP_2RST_QP, ANY_STATE, MLX5_QPC_STATE_RST },
};

/* Take what a transition says of the set and, for QUERY_QP, of the connection. */
static int take_context(struct cx5 *cx5, struct cx5_queue *qp, u16 opcode, void *in)
{
	const void *qpc = MLX5_ADDR_OF(rts2rts_qp_in, in, qpc);
	u8 set_id = MLX5_GET(qpc, qpc, counter_set_id);

	if (opcode == MLX5_CMD_OP_2ERR_QP)
		return MLX5_CMD_STAT_OK;
	if (opcode == MLX5_CMD_OP_2RST_QP) {
		qp->sender.ring.index = 0;
		return bind_set(cx5, qp, 0);
	}
	if (MLX5_GET(rts2rts_qp_in, in, opt_param_mask) & MLX5_QP_OPTPAR_COUNTER_SET_ID) {
		if (opcode != MLX5_CMD_OP_RTS2RTS_QP || cx5_is(cx5, CX5_OLD))
			return MLX5_CMD_STAT_BAD_PARAM_ERR;
		return bind_set(cx5, qp, set_id);
	}

	switch (opcode) {
	case MLX5_CMD_OP_RST2INIT_QP:
		MLX5_SET(qpc, qp->qpc, q_key, MLX5_GET(qpc, qpc, q_key));
		return bind_set(cx5, qp, set_id);
	case MLX5_CMD_OP_INIT2RTR_QP:
		MLX5_SET(qpc, qp->qpc, mtu, MLX5_GET(qpc, qpc, mtu));
		MLX5_SET(qpc, qp->qpc, remote_qpn, MLX5_GET(qpc, qpc, remote_qpn));
		MLX5_SET(qpc, qp->qpc, next_rcv_psn, MLX5_GET(qpc, qpc, next_rcv_psn));
		memcpy(MLX5_ADDR_OF(qpc, qp->qpc, primary_address_path),
		       MLX5_ADDR_OF(qpc, qpc, primary_address_path), MLX5_ST_SZ_BYTES(ads));
		break;
	case MLX5_CMD_OP_RTR2RTS_QP:
		MLX5_SET(qpc, qp->qpc, next_send_psn, MLX5_GET(qpc, qpc, next_send_psn));
		break;
	}
	return MLX5_CMD_STAT_OK;
}

int cx5_modify_qp(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	const struct transition *transition = transitions;
	struct cx5 *cx5 = to_cx5(sim);
	struct cx5_queue *qp = cx5_find(cx5, CX5_QP, cx5_named_id(in));
	int status;

	if (!qp)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	while (transition->opcode != op->code)
		transition++;
	if (transition->from != ANY_STATE && transition->from != qp->state)
		return MLX5_CMD_STAT_BAD_QP_STATE_ERR;

	status = take_context(cx5, qp, op->code, in);
	if (status)
		return status;
	qp->state = transition->to;
	/* Requests posted in the error state complete too, so that draining ends. */
	cx5_sender_enable(cx5, &qp->sender, qp->state >= MLX5_QPC_STATE_RTS);
	return MLX5_CMD_STAT_OK;
}

static u8 set_id_of(const struct cx5_queue *queue)
{
	return queue->set ? queue->set->object.id : 0;
}

int cx5_query_qp(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	struct cx5_queue *qp = cx5_find(to_cx5(sim), CX5_QP, cx5_named_id(in));
	void *qpc = MLX5_ADDR_OF(query_qp_out, out, qpc);

	if (!qp)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	memcpy(qpc, qp->qpc, sizeof(qp->qpc));
	MLX5_SET(qpc, qpc, state, qp->state);
	MLX5_SET(qpc, qpc, counter_set_id, set_id_of(qp));
	return MLX5_CMD_STAT_OK;
}

static void qps_show(struct rdma_sim *sim, struct seq_file *m)
{
	static const char * const states[] = {
		[MLX5_QPC_STATE_RST] = "RESET",
		[MLX5_QPC_STATE_INIT] = "INIT",
		[MLX5_QPC_STATE_RTR] = "RTR",
		[MLX5_QPC_STATE_RTS] = "RTS",
		[MLX5_QPC_STATE_ERR] = "ERR",
	};
	struct cx5_queue *qp;
	unsigned long qpn;

	xa_for_each(&to_cx5(sim)->objects[CX5_QP], qpn, qp)
		if (qp->object.kind == CX5_QP)
			seq_printf(m, "%lu %s %u\n", qpn, states[qp->state], set_id_of(qp));
}

const struct rdma_sim_file cx5_qps_file = { "qps", qps_show };

int cx5_create_rq(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	const void *rqc = MLX5_ADDR_OF(create_rq_in, in, ctx);
	struct cx5 *cx5 = to_cx5(sim);
	struct cx5_queue *rq;
	int status;

	rq = new_queue(cx5, CX5_RQ, false, 0, MLX5_ADDR_OF(rqc, rqc, wq.pas));
	if (!rq)
		return MLX5_CMD_STAT_LIM_ERR;
	rq->state = MLX5_GET(rqc, rqc, state);
	rq->pd = MLX5_GET(rqc, rqc, wq.pd);
	rq->user_index = MLX5_GET(rqc, rqc, user_index);

	status = bind_set(cx5, rq, MLX5_GET(rqc, rqc, counter_set_id));
	if (status)
		delete_queue(cx5, rq);
	return status;
}

int cx5_create_sq(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	const void *sqc = MLX5_ADDR_OF(create_sq_in, in, ctx);
	const void *wq = MLX5_ADDR_OF(sqc, sqc, wq);
	struct cx5_queue *sq;

	sq = new_queue(to_cx5(sim), CX5_SQ, false, MLX5_GET(sqc, sqc, cqn),
		       MLX5_ADDR_OF(wq, wq, pas));
	if (!sq)
		return MLX5_CMD_STAT_LIM_ERR;
	sq->pd = MLX5_GET(wq, wq, pd);
	sq->user_index = MLX5_GET(sqc, sqc, user_index);
	sq->sender.doorbell_record = MLX5_GET64(wq, wq, dbr_addr);
	sq->sender.ring.log_page_size = MLX5_GET(wq, wq, log_wq_pg_sz);
	sq->sender.ring.log_size = MLX5_GET(wq, wq, log_wq_sz);
	return MLX5_CMD_STAT_OK;
}

/* RQs and SQs number their states alike. The command names the present one. */
static int check_wq_transition(const struct cx5_queue *queue, u8 from, u8 to)
{
	if (!queue)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	if (from != queue->state || (from == MLX5_RQC_STATE_ERR && to == MLX5_RQC_STATE_RDY))
		return MLX5_CMD_STAT_BAD_RES_STATE_ERR;
	return MLX5_CMD_STAT_OK;
}

int cx5_modify_rq(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	struct cx5_queue *rq = cx5_find(to_cx5(sim), CX5_RQ, cx5_named_id(in));
	u8 to = MLX5_GET(modify_rq_in, in, ctx.state);
	int status = check_wq_transition(rq, MLX5_GET(modify_rq_in, in, rq_state), to);

	if (!status && MLX5_GET64(modify_rq_in, in, modify_bitmask) &
		       MLX5_MODIFY_RQ_IN_MODIFY_BITMASK_RQ_COUNTER_SET_ID)
		status = bind_set(to_cx5(sim), rq, MLX5_GET(modify_rq_in, in, ctx.counter_set_id));
	if (!status)
		rq->state = to;
	return status;
}

int cx5_modify_sq(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	struct cx5_queue *sq = cx5_find(to_cx5(sim), CX5_SQ, cx5_named_id(in));
	u8 to = MLX5_GET(modify_sq_in, in, ctx.state);
	int status = check_wq_transition(sq, MLX5_GET(modify_sq_in, in, sq_state), to);

	if (status)
		return status;
	sq->state = to;
	if (to == MLX5_SQC_STATE_RST)
		sq->sender.ring.index = 0;
	cx5_sender_enable(to_cx5(sim), &sq->sender, to == MLX5_SQC_STATE_RDY);
	return MLX5_CMD_STAT_OK;
}

int cx5_query_rq(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	struct cx5_queue *rq = cx5_find(to_cx5(sim), CX5_RQ, cx5_named_id(in));

	if (!rq)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	MLX5_SET(query_rq_out, out, rq_context.state, rq->state);
	MLX5_SET(query_rq_out, out, rq_context.counter_set_id, set_id_of(rq));
	return MLX5_CMD_STAT_OK;
}

int cx5_query_sq(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	struct cx5_queue *sq = cx5_find(to_cx5(sim), CX5_SQ, cx5_named_id(in));

	if (!sq)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	MLX5_SET(query_sq_out, out, sq_context.state, sq->state);
	return MLX5_CMD_STAT_OK;
}

/*
 * The QP or RQ that counts for the queue that verbs calls @number. A raw-packet
 * QP goes by the number of its SQ, and its RQ has the same PD and user index.
 */
struct cx5_queue *cx5_receiver(struct cx5 *cx5, u32 number)
{
	struct cx5_queue *sq = xa_load(&cx5->objects[CX5_QP], number), *rq;
	unsigned long rqn;

	if (!sq || sq->object.kind != CX5_SQ)
		return sq;
	xa_for_each(&cx5->objects[CX5_QP], rqn, rq)
		if (rq->object.kind == CX5_RQ && rq->pd == sq->pd &&
		    rq->user_index == sq->user_index)
			return rq;
	return NULL;
}

static int check_rqt(struct cx5 *cx5, const void *rqtc, u16 max_size)
{
	u16 size = MLX5_GET(rqtc, rqtc, rqt_actual_size);

	if (size > max_size)
		return MLX5_CMD_STAT_BAD_PARAM_ERR;
	if (MLX5_ADDR_OF(rqtc, rqtc, rq_num[size]) > cx5->in + cx5->in_size)
		return MLX5_CMD_STAT_BAD_INP_LEN_ERR;
	return MLX5_CMD_STAT_OK;
}

static void fill_rqt(struct cx5_rqt *rqt, const void *rqtc)
{
	const __be32 *rqns = MLX5_ADDR_OF(rqtc, rqtc, rq_num);

	rqt->size = MLX5_GET(rqtc, rqtc, rqt_actual_size);
	be32_to_cpu_array(rqt->rqns, rqns, rqt->size);
}

int cx5_create_rqt(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	const void *rqtc = MLX5_ADDR_OF(create_rqt_in, in, rqt_context);
	u16 max_size = MLX5_GET(rqtc, rqtc, rqt_max_size);
	int status = check_rqt(to_cx5(sim), rqtc, max_size);
	struct cx5_rqt *rqt;

	if (status)
		return status;
	rqt = cx5_new(to_cx5(sim), CX5_RQT, struct_size(rqt, rqns, max_size), out);
	if (!rqt)
		return MLX5_CMD_STAT_LIM_ERR;
	rqt->max_size = max_size;
	fill_rqt(rqt, rqtc);
	return MLX5_CMD_STAT_OK;
}

int cx5_modify_rqt(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	struct cx5_rqt *rqt = cx5_find(to_cx5(sim), CX5_RQT, cx5_named_id(in));
	const void *rqtc = MLX5_ADDR_OF(modify_rqt_in, in, ctx);
	int status;

	if (!rqt)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	status = check_rqt(to_cx5(sim), rqtc, rqt->max_size);
	if (!status)
		fill_rqt(rqt, rqtc);
	return status;
}

int cx5_create_tir(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out)
{
	const void *tirc = MLX5_ADDR_OF(create_tir_in, in, ctx);
	bool direct = MLX5_GET(tirc, tirc, disp_type) == MLX5_TIRC_DISP_TYPE_DIRECT;
	u32 target = direct ? MLX5_GET(tirc, tirc, inline_rqn) :
			      MLX5_GET(tirc, tirc, indirect_table);
	enum cx5_kind kind = direct ? CX5_RQ : CX5_RQT;
	struct cx5_tir *tir;

	if (!cx5_find(to_cx5(sim), kind, target))
		return MLX5_CMD_STAT_BAD_RES_ERR;
	tir = cx5_new(to_cx5(sim), CX5_TIR, sizeof(*tir), out);
	if (!tir)
		return MLX5_CMD_STAT_LIM_ERR;
	tir->kind = kind;
	tir->target = target;
	return MLX5_CMD_STAT_OK;
}

/* An RQ table spreads packets by a hash of their whole header, not by Toeplitz. */
void cx5_deliver(struct cx5 *cx5, const struct cx5_object *object,
		 const struct cx5_packets *packets)
{
	const struct cx5_tir *tir = container_of(object, struct cx5_tir, object);
	const struct cx5_header *header = &packets->header;
	u32 rqn = tir->target;
	struct cx5_queue *rq;

	if (tir->kind == CX5_RQT) {
		const struct cx5_rqt *rqt = cx5_find(cx5, CX5_RQT, tir->target);

		if (!rqt || !rqt->size)
			return;
		rqn = rqt->rqns[jhash2(header->words, ARRAY_SIZE(header->words), 0) % rqt->size];
	}
	rq = cx5_find(cx5, CX5_RQ, rqn);
	if (rq && packets->events)
		cx5_set_add(rq->set, packets->events);
}
