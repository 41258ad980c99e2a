// SPDX-License-Identifier: GPL-2.0
/*
 * The ConnectX-3 model as a module: its PCI identity, the hooks that stand in
 * for register writes, reset, and the targets of injection.
 */
#include <linux/module.h>

#include "mlx4_sim.h"

static const char * const options[] = { "eth", "old", "few", NULL };

static const char * const kinds[MLX4_SIM_NR_KINDS] = {
	[MLX4_SIM_QP] = "qp",
	[MLX4_SIM_CQ] = "cq",
	[MLX4_SIM_EQ] = "eq",
	[MLX4_SIM_SRQ] = "srq",
	[MLX4_SIM_MPT] = "mpt",
	[MLX4_SIM_FLOW] = "flow",
	[MLX4_SIM_GROUP] = "group",
	[MLX4_SIM_ICM_PAGE] = "icm_page",
};

static const struct rdma_sim_file qps_file = { "qps", mlx4_sim_show_qps };
static const struct rdma_sim_file sent_file = { "sent", mlx4_sim_show_sent };

static int mlx4_sim_init(struct rdma_sim *sim)
{
	struct mlx4_sim *fn = to_mlx4_sim(sim);

	for (int kind = 0; kind < MLX4_SIM_NR_KINDS; kind++)
		xa_init(&fn->objects[kind]);
	return rdma_sim_add_file(sim, &qps_file) ?: rdma_sim_add_file(sim, &sent_file);
}

static void mlx4_sim_cleanup(struct rdma_sim *sim)
{
	mlx4_sim_del_all(to_mlx4_sim(sim));
}

static void mlx4_sim_reset(struct rdma_sim *sim)
{
	struct mlx4_sim *fn = to_mlx4_sim(sim);

	mlx4_sim_del_all(fn);
	memset_startat(fn, 0, slots);
	mlx4_sim_clear_register(fn);
	writel(0, sim->bar[0] + MLX4_SIM_ERROR_BUFFER);
	writel(0, sim->bar[0] + MLX4_SIM_RESET);
}

static void mlx4_sim_poll(struct rdma_sim *sim)
{
	struct mlx4_sim *fn = to_mlx4_sim(sim);

	if (readl(sim->bar[0] + MLX4_SIM_RESET)) {
		rdma_sim_drop_commands(sim);
		mlx4_sim_reset(sim);
	} else if (!fn->dead) {
		mlx4_sim_take_command(fn);
		mlx4_sim_send_mads(fn);
	}
}

static int crash(struct mlx4_sim *fn, struct rdma_sim_event *event)
{
	int err = rdma_sim_event_check(&fn->sim, event);

	if (err)
		return err;
	rdma_sim_drop_commands(&fn->sim);
	fn->dead = true;
	writel(1, fn->sim.bar[0] + MLX4_SIM_ERROR_BUFFER);
	return 0;
}

static int mlx4_sim_inject(struct rdma_sim *sim, struct rdma_sim_event *event)
{
	struct mlx4_sim *fn = to_mlx4_sim(sim);
	bool query = !strcmp(event->target, "query");

	if (!strcmp(event->target, "qp"))
		return mlx4_sim_inject_qp(fn, event);
	if (!strcmp(event->target, "device"))
		return mlx4_sim_inject_errors(fn, event, 0);
	if (!strcmp(event->target, "crash"))
		return crash(fn, event);
	if (!query && strcmp(event->target, "port"))
		return rdma_sim_error(sim, -EINVAL, "expected qp, port, device, query or crash");
	if (!mlx4_sim_port_exists(event->number))
		return rdma_sim_error(sim, -ENOENT, "the ports are 1 and 2");
	if (query)
		return mlx4_sim_inject_query(fn, event);
	return mlx4_sim_inject_errors(fn, event, event->number);
}

static struct rdma_sim_model model = {
	.name = "mlx4",
	.size = sizeof(struct mlx4_sim),
	.options = options,
	.vendor = PCI_VENDOR_ID_MELLANOX,
	.device = PCI_DEVICE_ID_MELLANOX_CONNECTX3,
	.bar_size = { SZ_1M, BIT(MLX4_SIM_LOG_UAR_SIZE) },
	.msix_vectors = 64,
	.msix_offset = MLX4_SIM_MSIX_TABLE,
	.kinds = kinds,
	.nr_kinds = MLX4_SIM_NR_KINDS,
	.init = mlx4_sim_init,
	.cleanup = mlx4_sim_cleanup,
	.stop = mlx4_sim_reset,
	.poll = mlx4_sim_poll,
	.execute = mlx4_sim_execute,
	.inject = mlx4_sim_inject,
};

static void doorbell(unsigned long arg0, unsigned long arg1)
{
	rdma_sim_kick_all(&model);
}

static struct rdma_sim_hook hooks[] = {
	{ .module = "mlx4_core", .symbol = "mlx4_cmd_post", .after = true, .call = doorbell },
	{ .module = "mlx4_ib", .symbol = "mlx4_ib_post_send", .after = true, .call = doorbell },
	/* The driver unmaps the reset register once it has written it, then waits a second. */
	{ .symbol = "iounmap", .call = doorbell },
};

static void unhook(int count)
{
	while (count--)
		rdma_sim_hook_del(&hooks[count]);
}

static int __init mlx4_sim_load(void)
{
	for (int i = 0; i < ARRAY_SIZE(hooks); i++) {
		int err = rdma_sim_hook_add(&hooks[i]);

		if (err) {
			unhook(i);
			return err;
		}
	}
	mlx4_sim_set_opcodes(&model);
	rdma_sim_register(&model);
	return 0;
}
module_init(mlx4_sim_load);

static void __exit mlx4_sim_unload(void)
{
	rdma_sim_unregister(&model);
	unhook(ARRAY_SIZE(hooks));
}
module_exit(mlx4_sim_unload);

MODULE_DESCRIPTION("Model of a ConnectX-3, for tests");
MODULE_LICENSE("GPL");
