# SPDX-License-Identifier: GPL-2.0
obj-$(CONFIG_MLX4_SIM) += mlx4_sim.o

mlx4_sim-y := main.o caps.o command.o counters.o gsi.o icm.o mad.o objects.o port.o qp.o \
	      queues.o steering.o
