// SPDX-License-Identifier: GPL-2.0
/*
 * The two ports. Each has one link layer, and a link as soon as it is switched on.
 */
#include "mlx4_sim.h"

struct port_reply {
	u8 link;
	u8 ib_mtu;
	__be16 ethernet_mtu;
	u8 reserved1;
	u8 ethernet_speed;
	u8 ib_width;
	u8 log_gids_pkeys;
	u8 reserved2[2];
	u8 log_vlans_macs;
	u8 classes_lanes;
	u8 reserved3[4];
	__be64 mac;
};

#define LINK_UP		0x80
#define SPEED_40G	0x40

int mlx4_sim_query_port(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long arg)
{
	struct port_reply *reply = rdma_sim_dma(cmd->out);
	u32 port = cmd->modifier;

	if (!mlx4_sim_port_exists(port))
		return MLX4_SIM_BAD_PARAMETER;

	reply->link = mlx4_sim_is_ethernet(fn, port) ? MLX4_PORT_TYPE_ETH : MLX4_PORT_TYPE_IB;
	if (fn->ports[port - 1].up)
		reply->link |= LINK_UP;
	reply->ib_mtu = IB_MTU_4096;
	reply->ethernet_mtu = cpu_to_be16(9600);
	reply->ethernet_speed = SPEED_40G;
	reply->ib_width = IB_WIDTH_1X | IB_WIDTH_4X;
	reply->log_gids_pkeys = 3 << 4 | 2;
	reply->log_vlans_macs = 7 << 4 | 7;
	reply->classes_lanes = 8 << 4 | 4;
	reply->mac = cpu_to_be64(mlx4_sim_mac(fn, port));
	return MLX4_SIM_OK;
}

int mlx4_sim_switch_port(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long up)
{
	u32 port = cmd->modifier;
	struct mlx4_eqe eqe = {
		.type = MLX4_EVENT_TYPE_PORT_CHANGE,
		.subtype = up ? MLX4_PORT_CHANGE_SUBTYPE_ACTIVE : MLX4_PORT_CHANGE_SUBTYPE_DOWN,
		.event.port_change.port = cpu_to_be32(port << 28),
	};

	if (!mlx4_sim_port_exists(port))
		return MLX4_SIM_BAD_PARAMETER;
	fn->ports[port - 1].up = up;

	/* On InfiniBand the event would set off queries to a subnet manager, and there is none. */
	if (mlx4_sim_is_ethernet(fn, port))
		mlx4_sim_post_event(fn, fn->event_queue, &eqe);
	return MLX4_SIM_OK;
}
