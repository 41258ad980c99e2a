# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_MLX5_SIM) += mlx5_sim.o

mlx5_sim-y := caps.o command.o counters.o event.o inject.o main.o object.o \
	      opcodes.o paging.o port.o queue.o send.o steering.o
