# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_RDMA_SIM) += rdma_sim.o
obj-$(CONFIG_MLX4_SIM) += mlx4/
obj-$(CONFIG_MLX5_SIM) += mlx5/

rdma_sim-y := files.o firmware.o hook.o inject.o main.o pci.o
