/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ConnectX-5 physical function with one port, as mlx5_core sees it.
 *
 * The firmware's state is a set of objects, each with a kind and a number. An
 * object that another one names cannot be destroyed. Layouts come from the
 * driver's mlx5_ifc.h. A command handler returns an MLX5_CMD_STAT_* status, and
 * one that refuses has changed nothing.
 */
#ifndef MLX5_SIM_CX5_H
#define MLX5_SIM_CX5_H

#include <linux/hashtable.h>
#include <linux/mlx5/driver.h>
#include <linux/timer.h>
#include <linux/wait.h>
#include <linux/xarray.h>

#include "../sim.h"

#define CX5_BAR_SIZE			SZ_16M
#define CX5_NR_VECTORS			16
#define CX5_LOG_SLOTS			5
#define CX5_LOG_MAX_QP			17
#define CX5_NR_SETS			255
#define CX5_NR_FLOW_COUNTERS		SZ_1M
#define CX5_LOG_MAX_RANGE		15
#define CX5_LOG_MAX_TABLE_SIZE		16
#define CX5_LOG_MAX_DESTINATIONS	3

/* Bits of rdma_sim.options. */
enum cx5_option { CX5_ROCE, CX5_OLD, CX5_RESTRICTED, CX5_SMALL };

enum cx5_kind {
	CX5_UAR,
	CX5_PD,
	CX5_XRCD,
	CX5_TRANSPORT_DOMAIN,
	CX5_MKEY,
	CX5_EQ,
	CX5_CQ,
	CX5_SRQ,
	CX5_Q_COUNTER,
	CX5_QP,
	CX5_RQ,
	CX5_SQ,
	CX5_RQT,
	CX5_TIR,
	CX5_TIS,
	CX5_FLOW_COUNTER,
	CX5_FLOW_TABLE,
	CX5_FLOW_GROUP,
	CX5_FLOW_ENTRY,
	CX5_FLOW_COUNTER_BYTES,
	CX5_NR_KINDS
};

enum cx5_table_type {
	CX5_NIC_RX = 0,
	CX5_NIC_TX = 1,
	CX5_SNIFFER_RX = 5,
	CX5_SNIFFER_TX = 6,
	CX5_RDMA_RX = 7,
	CX5_RDMA_TX = 8,
	CX5_NR_TABLE_TYPES
};

/* Starts every object. An object is one allocation, with nothing else to free. */
struct cx5_object {
	u32 id;
	u32 users;
	enum cx5_kind kind;
};

/* A circular buffer in the driver's memory, with the model's place in it. */
struct cx5_ring {
	const __be64 *pages;
	unsigned int nr_pages;
	u32 offset;
	u32 index;
	u8 log_page_size;
	u8 log_size;
	u8 log_stride;
};

/* A send queue of the kernel's. */
struct cx5_sender {
	struct list_head node;
	struct cx5_ring ring;
	u64 doorbell_record;
	u32 number;
	u32 cqn;
};

/* A queue counter set, kept as QUERY_Q_COUNTER returns it. */
struct cx5_set {
	struct cx5_object object;
	__be32 reply[MLX5_ST_SZ_DW(query_q_counter_out)];
};

/* A QP, RQ or SQ. The three share their numbers. */
struct cx5_queue {
	struct cx5_object object;
	u8 state;
	u32 pd;
	u32 user_index;
	struct cx5_set *set;
	struct cx5_sender sender;
	__be32 qpc[MLX5_ST_SZ_DW(qpc)];
	__be64 pages[];
};

struct cx5_traffic {
	u64 packets;
	u64 bytes;
};

/* The outer headers and miscellaneous parameters of a struct fte_match_param. */
struct cx5_header {
	u32 words[MLX5_BYTE_OFF(fte_match_param, inner_headers) / sizeof(u32)];
};

/**
 * struct cx5_packets - like packets on their way through the steering tables
 * @header: of each
 * @traffic: how many, and their total size
 * @events: amounts for the set of each RQ that they reach, or NULL
 */
struct cx5_packets {
	struct cx5_header header;
	struct cx5_traffic traffic;
	const u64 *events;
};

/* A counter within a reply. */
struct cx5_field {
	const char *name;
	u16 bit_offset;
	u8 bits;
	bool saturates;
};

/* The port's counters, each group kept as the command that reads it returns it. */
struct cx5_port_counters {
	__be32 vport[MLX5_ST_SZ_DW(query_vport_counter_out)];
	__be32 congestion[MLX5_ST_SZ_DW(query_cong_statistics_out)];
	__be32 pma[MLX5_ST_SZ_DW(ib_port_cntrs_grp_data_layout)];
	__be32 extended[MLX5_ST_SZ_DW(eth_extended_cntrs_grp_data_layout)];
};

struct cx5 {
	struct rdma_sim sim;
	struct timer_list heartbeat;
	bool crashed;
	wait_queue_head_t answered;	/* by the driver, to a fault or a crash */

	/* command.c */
	unsigned long rung;
	struct mlx5_cmd_layout *descriptors;
	struct rdma_sim_cmd slots[1 << CX5_LOG_SLOTS];
	void *in, *out;
	u32 in_size, out_size;

	/* object.c */
	struct xarray objects[CX5_NR_KINDS];

	/* event.c */
	struct cx5_eq *command_eq;

	/* send.c */
	unsigned long posted;
	struct list_head senders;

	/* paging.c */
	struct list_head faults;
	u32 fault_token;

	/* port.c */
	struct cx5_port_counters port;
	u8 node_description[64];
	u16 port_mtu, vport_mtu;
	bool roce_enabled;

	/* counters.c */
	DECLARE_BITMAP(flow_counter_ids, CX5_NR_FLOW_COUNTERS);
	u32 lowest_flow_counter;
	u32 found_flow_counter;

	/* steering.c */
	struct cx5_table *roots[CX5_NR_TABLE_TYPES];
	DECLARE_HASHTABLE(entries, 15);
};

static inline struct cx5 *to_cx5(struct rdma_sim *sim)
{
	return container_of(sim, struct cx5, sim);
}

static inline bool cx5_is(const struct cx5 *cx5, enum cx5_option option)
{
	return cx5->sim.options & BIT(option);
}

static inline struct mlx5_init_seg __iomem *cx5_init_seg(struct cx5 *cx5)
{
	return cx5->sim.bar[0];
}

/* The driver's own iowrite32be() is hooked. */
static inline void cx5_write_register(u32 value, void __iomem *reg)
{
	writel(swab32(value), reg);
}

/* Most commands carry an object's number in the low 24 bits of their third word. */
static inline u32 cx5_named_id(const void *in)
{
	return MLX5_GET(dealloc_pd_in, in, pd);
}

static inline u16 cx5_op_mod(const void *in)
{
	return MLX5_GET(dealloc_pd_in, in, op_mod);
}

typedef int cx5_command(struct rdma_sim *sim, const struct rdma_sim_opcode *op,
			void *in, void *out);

/* caps.c */
cx5_command cx5_query_hca_cap, cx5_query_issi, cx5_query_adapter, cx5_query_special_contexts;

/* command.c */
int cx5_command_init(struct cx5 *cx5);
void cx5_command_cleanup(struct cx5 *cx5);
void cx5_command_poll(struct cx5 *cx5);
void cx5_command_halt(struct cx5 *cx5);
bool cx5_execute(struct rdma_sim *sim, struct rdma_sim_cmd *cmd, bool fail);

/* counters.c */
#define CX5_NR_SET_FIELDS	26
extern const struct cx5_field cx5_set_fields[CX5_NR_SET_FIELDS];
void cx5_field_add(void *reply, const struct cx5_field *field, u64 amount);
void cx5_set_add(struct cx5_set *set, const u64 *amounts);
struct cx5_object *cx5_flow_counter_owner(struct cx5 *cx5, u32 id);
void cx5_flow_counter_add(struct cx5 *cx5, u32 id, const struct cx5_traffic *traffic);
cx5_command cx5_alloc_q_counter, cx5_query_q_counter;
cx5_command cx5_alloc_flow_counter, cx5_dealloc_flow_counter, cx5_query_flow_counter;

/* event.c */
void *cx5_ring_entry(const struct cx5_ring *ring);
unsigned int cx5_pages_given(struct cx5 *cx5, const void *pages);
void cx5_ring_keep_pages(struct cx5_ring *ring, __be64 *copy, const void *pages,
			 unsigned int count);
bool cx5_post_event(struct cx5 *cx5, const struct mlx5_eqe *eqe);
void cx5_silence_eq(struct cx5 *cx5, u32 eqn);
bool cx5_is_kernel_cq(struct cx5 *cx5, u32 cqn);
void cx5_post_completion(struct cx5 *cx5, u32 cqn, const struct mlx5_cqe64 *cqe);
cx5_command cx5_create_eq, cx5_destroy_eq, cx5_create_cq;

/* inject.c */
int cx5_inject(struct rdma_sim *sim, struct rdma_sim_event *event);

/* main.c */
void cx5_reset(struct cx5 *cx5);
int cx5_crash(struct cx5 *cx5);

/* object.c */
extern const char * const cx5_kind_names[CX5_NR_KINDS];
void cx5_objects_init(struct cx5 *cx5);
void cx5_objects_clear(struct cx5 *cx5);
void *cx5_new_at(struct cx5 *cx5, enum cx5_kind kind, size_t size, struct xa_limit ids);
void *cx5_new(struct cx5 *cx5, enum cx5_kind kind, size_t size, void *out);
void *cx5_find(struct cx5 *cx5, enum cx5_kind kind, u32 id);
int cx5_check_unused(const struct cx5_object *object);
void cx5_delete(struct cx5 *cx5, struct cx5_object *object);
cx5_command cx5_create, cx5_touch, cx5_destroy;

/* opcodes.c */
extern const struct rdma_sim_opcode cx5_opcodes[];
extern const unsigned int cx5_nr_opcodes;

/* paging.c */
int cx5_page_fault(struct cx5 *cx5, u32 key, u64 address, u32 length);
void cx5_abort_faults(struct cx5 *cx5);
cx5_command cx5_page_fault_resume;

/* port.c */
#define CX5_NR_PORT_FIELDS	18
extern const struct cx5_field cx5_port_fields[CX5_NR_PORT_FIELDS];
void cx5_port_reset(struct cx5 *cx5);
void cx5_port_add(struct cx5 *cx5, unsigned int offset, const struct cx5_traffic *traffic);
#define cx5_port_count(cx5, name, traffic) \
	cx5_port_add(cx5, MLX5_BYTE_OFF(query_vport_counter_out, name), traffic)
cx5_command cx5_access_reg, cx5_query_vport_counter, cx5_query_cong_statistics;
cx5_command cx5_query_vport_state, cx5_query_nic_vport_context, cx5_modify_nic_vport_context;
cx5_command cx5_query_hca_vport_context, cx5_query_hca_vport_gid, cx5_query_hca_vport_pkey;

/* queue.c */
extern const struct rdma_sim_file cx5_qps_file;
struct cx5_queue *cx5_receiver(struct cx5 *cx5, u32 number);
void cx5_deliver(struct cx5 *cx5, const struct cx5_object *tir, const struct cx5_packets *packets);
cx5_command cx5_create_qp, cx5_modify_qp, cx5_query_qp, cx5_destroy_queue;
cx5_command cx5_create_rq, cx5_modify_rq, cx5_query_rq, cx5_create_sq, cx5_modify_sq, cx5_query_sq;
cx5_command cx5_create_rqt, cx5_modify_rqt, cx5_create_tir;

/* send.c */
void cx5_sender_enable(struct cx5 *cx5, struct cx5_sender *sender, bool enable);
void cx5_send_poll(struct cx5 *cx5);

/* steering.c */
void cx5_steering_clear(struct cx5 *cx5);
void cx5_steer(struct cx5 *cx5, enum cx5_table_type type, const struct cx5_packets *packets);
cx5_command cx5_create_flow_table, cx5_modify_flow_table, cx5_destroy_flow_table;
cx5_command cx5_set_flow_table_root, cx5_create_flow_group, cx5_destroy_flow_group;
cx5_command cx5_set_flow_entry, cx5_delete_flow_entry;

#endif /* MLX5_SIM_CX5_H */
