// SPDX-License-Identifier: GPL-2.0
/*
 * The command register, and the table of commands.
 *
 * The register holds one command, which is the firmware's while the go bit is
 * set. A polled command stays there until it is done. One that completes by an
 * event leaves at once, so several of those can be in flight.
 */
#include <linux/bitfield.h>

#include "mlx4_sim.h"

enum {
	HCR_IN		= 0x00,
	HCR_MODIFIER	= 0x08,
	HCR_OUT		= 0x0c,
	HCR_TOKEN	= 0x14,
	HCR_CONTROL	= 0x18,
};

#define HCR_STATUS	GENMASK(31, 24)
#define HCR_GO		BIT(23)
#define HCR_EVENT	BIT(22)
#define HCR_OPMOD	GENMASK(15, 12)
#define HCR_OPCODE	GENMASK(11, 0)

/* For commands that set up what the model leaves out, or whose reply is all zeros. */
static int no_effect(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	return MLX4_SIM_OK;
}

#define FROM	MLX4_SIM_FROM
#define MOVE	MLX4_SIM_MOVE

static const struct command {
	u16 code;
	const char *name;
	mlx4_sim_handler *run;
	unsigned long arg;
	u32 reply_size;
} commands[] = {
#define COMMAND(name, ...) { MLX4_CMD_##name, #name, __VA_ARGS__ }
	COMMAND(QUERY_FW,	mlx4_sim_query_fw, .reply_size = 0x100),
	COMMAND(QUERY_DEV_CAP,	mlx4_sim_query_dev_cap, .reply_size = 0x100),
	COMMAND(QUERY_ADAPTER,	mlx4_sim_query_adapter, .reply_size = 0x100),
	COMMAND(INIT_HCA,	mlx4_sim_init_hca),
	COMMAND(QUERY_HCA,	no_effect),
	COMMAND(CLOSE_HCA,	no_effect),
	COMMAND(MAP_FA,		no_effect),
	COMMAND(UNMAP_FA,	no_effect),
	COMMAND(RUN_FW,		no_effect),
	COMMAND(MOD_STAT_CFG,	no_effect),
	COMMAND(CONFIG_DEV,	no_effect),
	COMMAND(SET_NODE,	no_effect),
	COMMAND(NOP,		no_effect),

	COMMAND(SET_ICM_SIZE,	mlx4_sim_set_icm_size),
	COMMAND(MAP_ICM,	mlx4_sim_map_icm),
	COMMAND(UNMAP_ICM,	mlx4_sim_unmap_icm),
	COMMAND(MAP_ICM_AUX,	no_effect),
	COMMAND(UNMAP_ICM_AUX,	no_effect),
	COMMAND(SYNC_TPT,	no_effect),

	COMMAND(QUERY_PORT,	mlx4_sim_query_port, .reply_size = 0x28),
	COMMAND(INIT_PORT,	mlx4_sim_switch_port, true),
	COMMAND(CLOSE_PORT,	mlx4_sim_switch_port, false),
	COMMAND(SET_PORT,	no_effect),
	COMMAND(VIRT_PORT_MAP,	no_effect),
	COMMAND(SET_VLAN_FLTR,	no_effect),
	COMMAND(SET_MCAST_FLTR,	no_effect),
	COMMAND(DUMP_ETH_STATS,	no_effect),

	COMMAND(SW2HW_EQ,	mlx4_sim_create_queue, MLX4_SIM_EQ),
	COMMAND(HW2SW_EQ,	mlx4_sim_take_back, MLX4_SIM_EQ),
	COMMAND(MAP_EQ,		mlx4_sim_map_eq),
	COMMAND(SW2HW_CQ,	mlx4_sim_create_queue, MLX4_SIM_CQ),
	COMMAND(HW2SW_CQ,	mlx4_sim_take_back, MLX4_SIM_CQ),
	COMMAND(MODIFY_CQ,	mlx4_sim_modify_cq),
	COMMAND(SW2HW_MPT,	mlx4_sim_hand_over, MLX4_SIM_MPT),
	COMMAND(HW2SW_MPT,	mlx4_sim_take_back, MLX4_SIM_MPT),
	COMMAND(SW2HW_SRQ,	mlx4_sim_hand_over, MLX4_SIM_SRQ),
	COMMAND(HW2SW_SRQ,	mlx4_sim_take_back, MLX4_SIM_SRQ),
	COMMAND(ARM_SRQ,	mlx4_sim_use, MLX4_SIM_SRQ),

	COMMAND(RST2INIT_QP,	mlx4_sim_modify_qp, MOVE(FROM(RST), INIT)),
	COMMAND(INIT2INIT_QP,	mlx4_sim_modify_qp, MOVE(FROM(INIT), INIT)),
	COMMAND(INIT2RTR_QP,	mlx4_sim_modify_qp, MOVE(FROM(INIT), RTR)),
	COMMAND(RTR2RTS_QP,	mlx4_sim_modify_qp, MOVE(FROM(RTR), RTS)),
	COMMAND(RTS2RTS_QP,	mlx4_sim_modify_qp, MOVE(FROM(RTS), RTS)),
	COMMAND(RTS2SQD_QP,	mlx4_sim_modify_qp, MOVE(FROM(RTS), SQD)),
	COMMAND(SQD2SQD_QP,	mlx4_sim_modify_qp, MOVE(FROM(SQD), SQD)),
	COMMAND(SQD2RTS_QP,	mlx4_sim_modify_qp, MOVE(FROM(SQD), RTS)),
	COMMAND(2ERR_QP,	mlx4_sim_modify_qp, MOVE(MLX4_SIM_FROM_ANY, ERR)),
	COMMAND(2RST_QP,	mlx4_sim_modify_qp, MOVE(MLX4_SIM_FROM_ANY, RST)),
	COMMAND(QUERY_QP,	mlx4_sim_query_qp, .reply_size = 0x100),
	COMMAND(CONF_SPECIAL_QP, mlx4_sim_conf_special_qp),

	COMMAND(MGID_HASH,	mlx4_sim_hash_group),
	COMMAND(READ_MCG,	mlx4_sim_read_group, .reply_size = 0x400),
	COMMAND(WRITE_MCG,	mlx4_sim_write_group),
	{ MLX4_QP_FLOW_STEERING_ATTACH, "FLOW_STEERING_ATTACH", mlx4_sim_attach_flow },
	{ MLX4_QP_FLOW_STEERING_DETACH, "FLOW_STEERING_DETACH", mlx4_sim_detach_flow },
	{ MLX4_FLOW_STEERING_IB_UC_QP_RANGE, "FLOW_STEERING_IB_UC_QP_RANGE", no_effect },

	COMMAND(MAD_IFC,	mlx4_sim_mad_ifc, .reply_size = sizeof(struct ib_mad)),
	COMMAND(QUERY_IF_STAT,	mlx4_sim_query_if_stat, .reply_size = sizeof(struct mlx4_counter)),
	COMMAND(DIAG_RPRT,	mlx4_sim_diag_rprt, .reply_size = MLX4_SIM_DIAG_SIZE),
#undef COMMAND
};

/* The common code's view of commands[], row for row. */
static struct rdma_sim_opcode opcodes[ARRAY_SIZE(commands)];

void mlx4_sim_set_opcodes(struct rdma_sim_model *model)
{
	for (int i = 0; i < ARRAY_SIZE(commands); i++) {
		opcodes[i].code = commands[i].code;
		opcodes[i].name = commands[i].name;
	}
	model->opcodes = opcodes;
	model->nr_opcodes = ARRAY_SIZE(opcodes);
}

static u32 reply_size(u16 code)
{
	for (int i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].code == code)
			return commands[i].reply_size;
	return 0;
}

static u32 hcr_read(struct mlx4_sim *fn, unsigned int offset)
{
	return ioread32be(fn->sim.bar[0] + MLX4_SIM_HCR + offset);
}

static u64 hcr_read64(struct mlx4_sim *fn, unsigned int offset)
{
	return (u64)hcr_read(fn, offset) << 32 | hcr_read(fn, offset + 4);
}

static void hcr_write(struct mlx4_sim *fn, unsigned int offset, u32 value)
{
	iowrite32be(value, fn->sim.bar[0] + MLX4_SIM_HCR + offset);
}

/* Hand the register back. The driver expects its toggle bit to stay. */
static void release_register(struct mlx4_sim *fn, u8 status)
{
	u32 control = hcr_read(fn, HCR_CONTROL) & ~HCR_GO;

	hcr_write(fn, HCR_CONTROL, u32_replace_bits(control, status, HCR_STATUS));
}

void mlx4_sim_clear_register(struct mlx4_sim *fn)
{
	hcr_write(fn, HCR_CONTROL, 0);
}

void mlx4_sim_take_command(struct mlx4_sim *fn)
{
	u32 control = hcr_read(fn, HCR_CONTROL);
	struct mlx4_sim_cmd *cmd;
	u16 token;

	if (!(control & HCR_GO))
		return;
	token = hcr_read(fn, HCR_TOKEN) >> 16;
	cmd = &fn->slots[token % ARRAY_SIZE(fn->slots)];
	if (cmd->busy)
		return;

	cmd->busy = true;
	cmd->token = token;
	cmd->event = control & HCR_EVENT;
	cmd->opmod = FIELD_GET(HCR_OPMOD, control);
	cmd->modifier = hcr_read(fn, HCR_MODIFIER);
	cmd->in = hcr_read64(fn, HCR_IN);
	cmd->out = hcr_read64(fn, HCR_OUT);
	cmd->common.code = FIELD_GET(HCR_OPCODE, control);
	cmd->common.reply_size = reply_size(cmd->common.code);
	if (cmd->event)
		release_register(fn, MLX4_SIM_OK);
	rdma_sim_submit(&fn->sim, &cmd->common);
}

static void complete_command(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, u8 status)
{
	struct mlx4_eqe eqe = {
		.type = MLX4_EVENT_TYPE_CMD,
		.event.cmd.token = cpu_to_be16(cmd->token),
		.event.cmd.status = status,
		.event.cmd.out_param = cpu_to_be64(cmd->out),
	};

	cmd->busy = false;
	if (cmd->event) {
		mlx4_sim_post_event(fn, fn->event_queue, &eqe);
		return;
	}
	hcr_write(fn, HCR_OUT, upper_32_bits(cmd->out));
	hcr_write(fn, HCR_OUT + 4, lower_32_bits(cmd->out));
	release_register(fn, status);
}

bool mlx4_sim_execute(struct rdma_sim *sim, struct rdma_sim_cmd *common, bool fail)
{
	struct mlx4_sim_cmd *cmd = container_of(common, struct mlx4_sim_cmd, common);
	int status = fail ? MLX4_SIM_INTERNAL_ERROR : MLX4_SIM_BAD_OPCODE;
	struct mlx4_sim *fn = to_mlx4_sim(sim);

	if (!fail && common->op) {
		const struct command *command = &commands[common->op - opcodes];

		status = command->run(fn, cmd, command->arg);
	}
	complete_command(fn, cmd, status);
	return fail || status == MLX4_SIM_OK;
}
