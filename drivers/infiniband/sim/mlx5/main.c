// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a function: its initialization segment, doorbells and resets.
 *
 * The driver rings the command doorbell through iowrite32be(), whose hook
 * records each slot, so no ring is lost or seen early. The doorbells of send
 * queues are inline stores, so the functions that post to them are hooked.
 */
#include <linux/module.h>

#include "cx5.h"

#define FIRMWARE_MAJOR		16
#define FIRMWARE_MINOR		35
#define FIRMWARE_SUBMINOR	2000
#define COMMAND_REVISION	5

/* The MSI-X table lies between the initialization segment and the first UAR. */
#define MSIX_OFFSET		SZ_16K

static struct rdma_sim_model model;

/* Counts the work requests posted to any function. */
static atomic_long_t posts;

static void register_written(unsigned long value, unsigned long reg)
{
	unsigned long offset;
	struct rdma_sim *sim = rdma_sim_find(&model, (void __iomem __force *)reg, &offset);

	if (sim && offset == offsetof(struct mlx5_init_seg, cmd_dbell)) {
		set_mask_bits(&to_cx5(sim)->rung, 0, (u32)value);
		rdma_sim_kick(sim);
	}
}

static void work_posted(unsigned long arg0, unsigned long arg1)
{
	atomic_long_inc(&posts);
	rdma_sim_kick_all(&model);
}

#define POSTS_WORK(in, name) { .module = in, .symbol = name, .after = true, .call = work_posted }

static struct rdma_sim_hook hooks[] = {
	{ .symbol = "iowrite32be", .call = register_written },
	POSTS_WORK("mlx5_core", "mlx5e_xmit"),
	POSTS_WORK("mlx5_core", "mlx5e_trigger_irq"),
	POSTS_WORK("mlx5_ib", "mlx5r_ring_db"),
	POSTS_WORK("mlx5_ib", "mlx5_ib_post_send"),
};

static void cx5_poll(struct rdma_sim *sim)
{
	unsigned long posted = atomic_long_read(&posts);
	struct cx5 *cx5 = to_cx5(sim);

	cx5_command_poll(cx5);
	if (cx5->posted != posted) {
		cx5->posted = posted;
		cx5_send_poll(cx5);
	}
}

/* The driver takes a health counter that stands still for dead firmware. */
static void beat(struct timer_list *timer)
{
	struct cx5 *cx5 = from_timer(cx5, timer, heartbeat);

	cx5_write_register(jiffies & GENMASK(23, 0), &cx5_init_seg(cx5)->health_counter);
	mod_timer(timer, jiffies + HZ);
}

/* Forget all that the driver has made, and with it every address in its memory. */
void cx5_reset(struct cx5 *cx5)
{
	cx5_abort_faults(cx5);
	cx5_steering_clear(cx5);
	cx5_objects_clear(cx5);
	cx5->command_eq = NULL;
	INIT_LIST_HEAD(&cx5->senders);
	bitmap_zero(cx5->flow_counter_ids, CX5_NR_FLOW_COUNTERS);
	cx5->lowest_flow_counter = 0;
}

/*
 * Answer nothing until the driver's recovery has disabled the function, and wait
 * for that with the function's lock dropped.
 */
int cx5_crash(struct cx5 *cx5)
{
	long left;

	cx5->crashed = true;
	cx5_command_halt(cx5);
	cx5_reset(cx5);
	cx5_port_reset(cx5);

	mutex_unlock(&cx5->sim.lock);
	left = wait_event_killable_timeout(cx5->answered, !READ_ONCE(cx5->crashed), 15 * HZ);
	mutex_lock(&cx5->sim.lock);
	return left > 0 ? 0 : left ? -EINTR : -ETIMEDOUT;
}

static void cx5_stop(struct rdma_sim *sim)
{
	struct cx5 *cx5 = to_cx5(sim);

	WRITE_ONCE(cx5->crashed, false);
	wake_up_all(&cx5->answered);
	cx5_reset(cx5);
}

static int cx5_init(struct rdma_sim *sim)
{
	struct cx5 *cx5 = to_cx5(sim);
	struct mlx5_init_seg __iomem *seg = cx5_init_seg(cx5);
	int err;

	cx5_objects_init(cx5);
	cx5_port_reset(cx5);
	INIT_LIST_HEAD(&cx5->senders);
	INIT_LIST_HEAD(&cx5->faults);
	init_waitqueue_head(&cx5->answered);
	err = rdma_sim_add_file(sim, &cx5_qps_file) ?: cx5_command_init(cx5);
	if (err)
		return err;

	cx5_write_register(FIRMWARE_MINOR << 16 | FIRMWARE_MAJOR, &seg->fw_rev);
	cx5_write_register(COMMAND_REVISION << 16 | FIRMWARE_SUBMINOR, &seg->cmdif_rev_fw_sub);
	timer_setup(&cx5->heartbeat, beat, 0);
	beat(&cx5->heartbeat);
	return 0;
}

static void cx5_cleanup(struct rdma_sim *sim)
{
	struct cx5 *cx5 = to_cx5(sim);

	timer_shutdown_sync(&cx5->heartbeat);
	cx5_reset(cx5);
	cx5_command_cleanup(cx5);
}

static const char * const options[] = {
	[CX5_ROCE] = "roce",
	[CX5_OLD] = "old",
	[CX5_RESTRICTED] = "restricted",
	[CX5_SMALL] = "small",
	NULL
};

static struct rdma_sim_model model = {
	.name = "mlx5",
	.size = sizeof(struct cx5),
	.options = options,
	.vendor = PCI_VENDOR_ID_MELLANOX,
	.device = 0x1017,
	.bar_size = { CX5_BAR_SIZE },
	.msix_vectors = CX5_NR_VECTORS,
	.msix_offset = MSIX_OFFSET,
	.opcodes = cx5_opcodes,
	.kinds = cx5_kind_names,
	.nr_kinds = CX5_NR_KINDS,
	.init = cx5_init,
	.cleanup = cx5_cleanup,
	.stop = cx5_stop,
	.poll = cx5_poll,
	.execute = cx5_execute,
	.inject = cx5_inject,
};

static void remove_hooks(int count)
{
	while (count--)
		rdma_sim_hook_del(&hooks[count]);
}

static int __init cx5_module_init(void)
{
	for (int i = 0; i < ARRAY_SIZE(hooks); i++) {
		int err = rdma_sim_hook_add(&hooks[i]);

		if (err) {
			remove_hooks(i);
			return err;
		}
	}
	model.nr_opcodes = cx5_nr_opcodes;
	rdma_sim_register(&model);
	return 0;
}
module_init(cx5_module_init);

static void __exit cx5_module_exit(void)
{
	rdma_sim_unregister(&model);
	remove_hooks(ARRAY_SIZE(hooks));
}
module_exit(cx5_module_exit);

MODULE_DESCRIPTION("ConnectX-5 model for tests");
MODULE_LICENSE("GPL");
MODULE_SOFTDEP("pre: mlx5_ib");
