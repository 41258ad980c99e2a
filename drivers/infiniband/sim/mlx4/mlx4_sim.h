/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A two-port ConnectX-3, as mlx4_core, mlx4_en and mlx4_ib see it.
 *
 * Unlike later adapters, this one lets the driver choose every id. The firmware
 * learns of an object when it is handed over and forgets it when it is taken
 * back. Counter sets are not even handed over: all of them always exist, and a
 * QP counts in the one that its context named on the way to RTR.
 */
#ifndef MLX4_SIM_H
#define MLX4_SIM_H

#include <linux/mlx4/cmd.h>
#include <linux/mlx4/qp.h>
#include <linux/unaligned.h>
#include <linux/xarray.h>
#include <rdma/ib_mad.h>

#include "../sim.h"

#define MLX4_SIM_PORTS		2
#define MLX4_SIM_MAX_SETS	256
#define MLX4_SIM_LOG_SLOTS	5
#define MLX4_SIM_PAGE_SHIFT	12
#define MLX4_SIM_DIAG_SIZE	0x200
#define MLX4_SIM_DIAG_WORDS	(MLX4_SIM_DIAG_SIZE / 4)
#define MLX4_SIM_REPORTS	(1 + MLX4_SIM_PORTS)
#define MLX4_SIM_PMA_FIELDS	13
#define MLX4_SIM_GID_PREFIX	cpu_to_be64(0xfe80ULL << 48)

/* Places in BAR 0. */
#define MLX4_SIM_ERROR_BUFFER	0x1f000
#define MLX4_SIM_MSIX_TABLE	0x7c000
#define MLX4_SIM_HCR		0x80680
#define MLX4_SIM_RESET		0xf0010
#define MLX4_SIM_CLEAR_INTX	0xf0058

#define MLX4_SIM_LOG_UAR_SIZE	22

enum mlx4_sim_option {
	MLX4_SIM_ETH	= BIT(0),
	MLX4_SIM_OLD	= BIT(1),
	MLX4_SIM_FEW	= BIT(2),
};

enum mlx4_sim_status {
	MLX4_SIM_OK		= 0x00,
	MLX4_SIM_INTERNAL_ERROR	= 0x01,
	MLX4_SIM_BAD_OPCODE	= 0x02,
	MLX4_SIM_BAD_PARAMETER	= 0x03,
	MLX4_SIM_BAD_STATE	= 0x09,
	MLX4_SIM_BAD_INDEX	= 0x0a,
	MLX4_SIM_ICM_ERROR	= 0x0c,
	MLX4_SIM_BAD_QP_STATE	= 0x10,
};

enum mlx4_sim_kind {
	MLX4_SIM_QP,
	MLX4_SIM_CQ,
	MLX4_SIM_EQ,
	MLX4_SIM_SRQ,
	MLX4_SIM_MPT,
	MLX4_SIM_FLOW,
	MLX4_SIM_GROUP,
	MLX4_SIM_ICM_PAGE,
	MLX4_SIM_NR_KINDS
};

/**
 * struct mlx4_sim_cmd - a command taken from the command register
 * @common: for the common code
 * @busy: submitted and not yet completed
 * @event: the driver waits for an event, and does not poll the register
 * @opmod: the opcode modifier
 * @token: names the command in that event
 * @modifier: the input modifier, usually an id or a port
 * @in: an immediate value or the address of a mailbox
 * @out: likewise; a command with an immediate result stores it here
 */
struct mlx4_sim_cmd {
	struct rdma_sim_cmd common;
	bool busy;
	bool event;
	u8 opmod;
	u16 token;
	u32 modifier;
	u64 in;
	u64 out;
};

/**
 * struct mlx4_sim_buffer - memory that is described by translation entries
 * @mtt: offset of the first entry in the translation table
 * @page_shift: what one entry covers
 */
struct mlx4_sim_buffer {
	u64 mtt;
	u8 page_shift;
};

/**
 * struct mlx4_sim_queue - an event queue or a completion queue
 * @buffer: its entries
 * @size: how many there are, a power of two
 * @produced: how many were posted
 * @target: an EQ's interrupt vector, or a CQ's EQ
 */
struct mlx4_sim_queue {
	struct mlx4_sim_buffer buffer;
	u32 size;
	u32 produced;
	u8 target;
};

/**
 * struct mlx4_sim_qp - a QP that has left RESET
 * @state: its present state
 * @counting: it went through INIT to RTR, so @context names its set and port
 * @context: as the driver gave it on the way to INIT, with the path that it
 *	gave on the way to RTR
 * @sent: work requests taken from its send queue
 * @received: work requests taken from its receive queue
 */
struct mlx4_sim_qp {
	enum mlx4_qp_state state;
	bool counting;
	struct mlx4_qp_context context;
	u32 sent;
	u32 received;
};

struct mlx4_sim_traffic {
	u64 rx_packets;
	u64 rx_bytes;
	u64 tx_packets;
	u64 tx_bytes;
};

/**
 * struct mlx4_sim_port - one physical port
 * @up: between INIT_PORT and CLOSE_PORT
 * @pma: its PMA counters, in events and bytes, before they saturate
 */
struct mlx4_sim_port {
	bool up;
	u64 pma[MLX4_SIM_PMA_FIELDS];
};

/**
 * struct mlx4_sim - one function
 * @sim: for the common code
 * @objects: by kind, then by id
 * @sent_mad: the management datagram that the driver sent last
 * @slots: commands in flight, by the low bits of their token
 * @dead: the firmware crashed and takes no command
 * @event_queue: the EQ that gets all events but completions; 0 is reserved
 * @mtt_base: ICM address of the translation table
 * @group_size: bytes in an entry of the multicast table
 * @special_qps: number of port 1's QP0; the other QP0 and both QP1s follow
 * @last_flow: id of the steering rule added last
 * @ports: port n is at n - 1
 * @sets: the counter sets; the last one that exists is the sink
 * @diag: the diagnostic reports of the device and, from 1, of the ports
 */
struct mlx4_sim {
	struct rdma_sim sim;
	struct xarray objects[MLX4_SIM_NR_KINDS];
	struct ib_mad sent_mad;

	/* A reset clears all that follows. */
	struct mlx4_sim_cmd slots[BIT(MLX4_SIM_LOG_SLOTS)];
	bool dead;
	u32 event_queue;
	u64 mtt_base;
	u32 group_size;
	u32 special_qps;
	u32 last_flow;
	struct mlx4_sim_port ports[MLX4_SIM_PORTS];
	struct mlx4_sim_traffic sets[MLX4_SIM_MAX_SETS];
	__be32 diag[MLX4_SIM_REPORTS][MLX4_SIM_DIAG_WORDS];
};

static inline struct mlx4_sim *to_mlx4_sim(struct rdma_sim *sim)
{
	return container_of(sim, struct mlx4_sim, sim);
}

static inline bool mlx4_sim_port_exists(u64 port)
{
	return port >= 1 && port <= MLX4_SIM_PORTS;
}

static inline bool mlx4_sim_is_ethernet(const struct mlx4_sim *fn, unsigned int port)
{
	return port == 2 || fn->sim.options & MLX4_SIM_ETH;
}

static inline unsigned int mlx4_sim_nr_sets(const struct mlx4_sim *fn)
{
	return fn->sim.options & MLX4_SIM_FEW ? 2 : MLX4_SIM_MAX_SETS;
}

/* Port 0 stands for the node. */
static inline u64 mlx4_sim_mac(const struct mlx4_sim *fn, unsigned int port)
{
	return 0x020000c30000ULL | fn->sim.index << 8 | port;
}

/* A command returns an enum mlx4_sim_status. @arg comes from the opcode table. */
typedef int mlx4_sim_handler(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg);

/* caps.c */
mlx4_sim_handler mlx4_sim_query_fw, mlx4_sim_query_dev_cap, mlx4_sim_query_adapter,
	mlx4_sim_init_hca;

/* command.c */
void mlx4_sim_set_opcodes(struct rdma_sim_model *model);
void mlx4_sim_take_command(struct mlx4_sim *fn);
void mlx4_sim_clear_register(struct mlx4_sim *fn);
bool mlx4_sim_execute(struct rdma_sim *sim, struct rdma_sim_cmd *common, bool fail);

/* counters.c */
mlx4_sim_handler mlx4_sim_query_if_stat, mlx4_sim_diag_rprt;
int mlx4_sim_inject_qp(struct mlx4_sim *fn, struct rdma_sim_event *event);
int mlx4_sim_inject_errors(struct mlx4_sim *fn, struct rdma_sim_event *event, unsigned int port);

/* gsi.c */
void mlx4_sim_send_mads(struct mlx4_sim *fn);
void mlx4_sim_show_sent(struct rdma_sim *sim, struct seq_file *file);
int mlx4_sim_inject_query(struct mlx4_sim *fn, struct rdma_sim_event *event);

/* icm.c */
mlx4_sim_handler mlx4_sim_set_icm_size, mlx4_sim_map_icm, mlx4_sim_unmap_icm;
struct mlx4_sim_buffer mlx4_sim_buffer(const u8 *description);
void *mlx4_sim_buffer_at(struct mlx4_sim *fn, const struct mlx4_sim_buffer *buffer, u64 offset);

/* mad.c */
mlx4_sim_handler mlx4_sim_mad_ifc;
void mlx4_sim_pma_take(struct rdma_sim_event *event, u64 *amounts);
void mlx4_sim_pma_count(struct mlx4_sim_port *port, const struct mlx4_sim_traffic *traffic);

/* objects.c */
mlx4_sim_handler mlx4_sim_hand_over, mlx4_sim_take_back, mlx4_sim_use;
void *mlx4_sim_add(struct mlx4_sim *fn, enum mlx4_sim_kind kind, unsigned long id, size_t size);
bool mlx4_sim_del(struct mlx4_sim *fn, enum mlx4_sim_kind kind, unsigned long id);
void mlx4_sim_del_all(struct mlx4_sim *fn);

static inline void *mlx4_sim_find(struct mlx4_sim *fn, enum mlx4_sim_kind kind, unsigned long id)
{
	return xa_load(&fn->objects[kind], id);
}

/* port.c */
mlx4_sim_handler mlx4_sim_query_port, mlx4_sim_switch_port;

/* qp.c */
mlx4_sim_handler mlx4_sim_modify_qp, mlx4_sim_query_qp, mlx4_sim_conf_special_qp;
void mlx4_sim_show_qps(struct rdma_sim *sim, struct seq_file *file);
bool mlx4_sim_blocks_loopback(const struct mlx4_sim_qp *qp);

#define MLX4_SIM_MOVE(from, to)	((from) << 8 | MLX4_QP_STATE_##to)
#define MLX4_SIM_FROM(state)	BIT(MLX4_QP_STATE_##state)
#define MLX4_SIM_FROM_ANY	0xff

/* queues.c */
mlx4_sim_handler mlx4_sim_create_queue, mlx4_sim_map_eq, mlx4_sim_modify_cq;
void mlx4_sim_post_event(struct mlx4_sim *fn, u32 eqn, const struct mlx4_eqe *eqe);
void mlx4_sim_post_completion(struct mlx4_sim *fn, __be32 cqn, const void *cqe);

/* steering.c */
mlx4_sim_handler mlx4_sim_hash_group, mlx4_sim_read_group, mlx4_sim_write_group,
	mlx4_sim_attach_flow, mlx4_sim_detach_flow;

#endif /* MLX4_SIM_H */
