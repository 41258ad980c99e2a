// SPDX-License-Identifier: GPL-2.0
/* The kinds of device under test. Names and addresses agree with devices-up. */
#include <infiniband/verbs.h>

#include "nldev.h"
#include "sim.h"
#include "sysfs.h"

const struct dut_kind dut_rxe = {
	.name = "rxe0", .driver = "rxe", .address = "192.0.2.1", .counter = "rdma_sends",
};

const struct dut_kind dut_siw = {
	.name = "siw0", .driver = "siw", .address = "198.51.100.1",
};

#define MLX5(_name, options) {							\
	.name = _name, .driver = "mlx5", .model = "mlx5 " options,		\
	.counter = "out_of_buffer",						\
}

const struct dut_kind dut_mlx5_ib = MLX5("ib0", "");
const struct dut_kind dut_mlx5_roce = MLX5("roce0", "roce");
const struct dut_kind dut_mlx5_old = MLX5("old0", "old");
const struct dut_kind dut_mlx5_old_roce = MLX5("old1", "roce old");
const struct dut_kind dut_mlx5_restricted_ib = MLX5("restricted0", "restricted");
const struct dut_kind dut_mlx5_restricted_roce = MLX5("restricted1", "roce restricted");

#define MLX4(_port) {								\
	.name = "cx3", .driver = "mlx4", .model = "mlx4", .port = _port,	\
	.counter = "rdma_tx_packets", .event = "tx_packets",			\
}

const struct dut_kind dut_mlx4_ib = MLX4(1);
const struct dut_kind dut_mlx4_roce = MLX4(2);

void dut_attach(struct dut *dut, const char *link)
{
	static const struct dut_kind unknown;

	*dut = (struct dut){ .kind = &unknown, .port = 1 };
	must(sscanf(link, "%63[^/]/%u", dut->name, &dut->port) >= 1);
	dut->index = nldev_device_index(dut->name);
}

void dut_provide(struct dut *dut, const struct dut_kind *kind)
{
	char name[sizeof(dut->name)];

	if (kind->model) {
		if (!sim_loaded(kind->driver))
			shell("devices-up %s", kind->driver);
		if (!sim_exists(kind->name))
			sim_add(kind->name, kind->model);
		/* A device shows in sysfs before its registration is complete. */
		must(eventually(!sim_device_name(kind->name, name, sizeof(name)) &&
				nldev_find_device(name, &dut->index)));
	} else {
		snprintf(name, sizeof(name), "%s", kind->name);
		if (!sysfs_device_exists(name))
			shell("devices-up %s", kind->driver);
	}
	dut_attach(dut, name);
	dut->kind = kind;
	dut->port = kind->port ?: 1;
}

void dut_open(struct dut *dut, const struct dut_kind *kind)
{
	dut_provide(dut, kind);
	dut_reset(dut);
}

void dut_reset(const struct dut *dut)
{
	if (dut->kind->model) {
		sim_write(dut, "stall", "none");
		sim_write(dut, "fail", "none");
		sim_write(dut, "latency_ns", "0");
		sim_write(dut, "latency_ns_per_kib", "0");
	}
	/* A port that lacks one of these settings has nothing to undo. */
	nldev_auto(dut, 0);
	nldev_optional(dut, NULL);
	sysfs_write(dut, "hw_counters/lifespan", "10");
	/* A fresh read waits for the sets that are being freed. */
	nldev_port(dut, NULL);
}
