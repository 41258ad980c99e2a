/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the common code call in each other. Models use sim.h. */
#ifndef RDMA_SIM_COMMON_H
#define RDMA_SIM_COMMON_H

#include "sim.h"

/* files.c */
void rdma_sim_remove_files(struct rdma_sim *sim);
char *rdma_sim_word(char **line);

/* firmware.c */
int rdma_sim_firmware_create(struct rdma_sim *sim);
int rdma_sim_firmware_start(struct rdma_sim *sim);
void rdma_sim_firmware_release(struct rdma_sim *sim);
void rdma_sim_firmware_halt(struct rdma_sim *sim);
void rdma_sim_firmware_destroy(struct rdma_sim *sim);
void rdma_sim_master_off(struct rdma_sim *sim);

/* inject.c */
extern const struct rdma_sim_file rdma_sim_inject_file;

/* main.c */
extern struct dentry *rdma_sim_root;

/* pci.c */
int rdma_sim_pci_create(struct rdma_sim *sim, phys_addr_t window);
int rdma_sim_pci_plug(struct rdma_sim *sim);
void rdma_sim_pci_unplug(struct rdma_sim *sim);
void rdma_sim_pci_destroy(struct rdma_sim *sim);

#endif /* RDMA_SIM_COMMON_H */
