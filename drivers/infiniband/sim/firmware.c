// SPDX-License-Identifier: GPL-2.0
/*
 * A function's firmware: the thread that runs its commands one at a time, and
 * the controls that count, delay, fail and stall them.
 *
 * The thread sleeps until it is kicked, and then has real-time priority, as a
 * device does not wait for the host's scheduler. A command stays in the queue
 * while its latency passes, so that dropping the queue drops it too.
 */
#include <linux/debugfs.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "common.h"

/* Besides an index into the model's opcodes, an order may name these. */
enum { NO_OPCODE = -1, ANY_OPCODE = -2 };

/* Bits of rdma_sim_firmware.signals. */
enum { KICKED, MASTER_OFF };

enum { RAN, REFUSED, NR_TALLIES };

struct rdma_sim_firmware {
	struct task_struct *thread;
	struct irq_work wake;
	unsigned long signals;
	struct list_head queue;
	struct rdma_sim_cmd *delayed;
	u32 latency_ns;
	u32 latency_ns_per_kib;

	bool leaving;		/* no order has any effect from now on */
	int stall;
	int fail;
	u64 fail_countdown;	/* 0 fails every one */
	u64 failed;

	/* By opcode; the last is for those that the model does not know. */
	u64 tally[][NR_TALLIES];
};

static unsigned int index_of(const struct rdma_sim *sim, const struct rdma_sim_cmd *cmd)
{
	return cmd->op ? cmd->op - sim->model->opcodes : sim->model->nr_opcodes;
}

static bool ordered(const struct rdma_sim *sim, int order, const struct rdma_sim_cmd *cmd)
{
	return !sim->firmware->leaving && (order == ANY_OPCODE || order == index_of(sim, cmd));
}

static bool must_fail(struct rdma_sim *sim, const struct rdma_sim_cmd *cmd)
{
	struct rdma_sim_firmware *fw = sim->firmware;

	if (!ordered(sim, fw->fail, cmd))
		return false;
	if (fw->fail_countdown) {
		if (--fw->fail_countdown)
			return false;
		fw->fail = NO_OPCODE;
	}
	fw->failed++;
	return true;
}

/* Let the command's latency pass. Returns false if it was dropped meanwhile. */
static bool delay(struct rdma_sim *sim, struct rdma_sim_cmd *cmd)
{
	struct rdma_sim_firmware *fw = sim->firmware;
	u64 ns = fw->latency_ns + (u64)fw->latency_ns_per_kib * cmd->reply_size / SZ_1K;
	ktime_t end;

	if (!ns)
		return true;

	end = ktime_add_ns(ktime_get(), ns);
	fw->delayed = cmd;
	mutex_unlock(&sim->lock);
	do {
		set_current_state(TASK_IDLE);
	} while (schedule_hrtimeout(&end, HRTIMER_MODE_ABS));
	mutex_lock(&sim->lock);
	return fw->delayed && !test_bit(MASTER_OFF, &fw->signals);
}

/* Run the oldest command that is not stalled. Returns false if there is none. */
static bool run_next(struct rdma_sim *sim)
{
	struct rdma_sim_firmware *fw = sim->firmware;
	struct rdma_sim_cmd *cmd;

	list_for_each_entry(cmd, &fw->queue, node) {
		u64 *tally = fw->tally[index_of(sim, cmd)];

		if (ordered(sim, fw->stall, cmd))
			continue;
		if (delay(sim, cmd)) {
			list_del(&cmd->node);
			tally[RAN]++;
			if (!sim->model->execute(sim, cmd, must_fail(sim, cmd)))
				tally[REFUSED]++;
		}
		fw->delayed = NULL;
		return true;
	}
	return false;
}

static bool step(struct rdma_sim *sim)
{
	struct rdma_sim_firmware *fw = sim->firmware;

	guard(mutex)(&sim->lock);
	if (test_and_clear_bit(MASTER_OFF, &fw->signals)) {
		rdma_sim_drop_commands(sim);
		if (sim->model->stop)
			sim->model->stop(sim);
	}
	if (test_and_clear_bit(KICKED, &fw->signals))
		sim->model->poll(sim);
	return run_next(sim);
}

static int firmware_thread(void *data)
{
	struct rdma_sim *sim = data;

	sched_set_fifo(current);
	while (!kthread_should_stop()) {
		while (step(sim))
			cond_resched();

		set_current_state(TASK_IDLE);
		if (!READ_ONCE(sim->firmware->signals) && !kthread_should_stop())
			schedule();
		__set_current_state(TASK_RUNNING);
	}
	return 0;
}

static void wake_thread(struct irq_work *work)
{
	wake_up_process(container_of(work, struct rdma_sim_firmware, wake)->thread);
}

/**
 * rdma_sim_kick() - have the function's thread call the model's poll()
 * @sim: the function
 *
 * Context: Any, even an NMI.
 */
void rdma_sim_kick(struct rdma_sim *sim)
{
	if (!test_and_set_bit(KICKED, &sim->firmware->signals))
		irq_work_queue(&sim->firmware->wake);
}
EXPORT_SYMBOL_GPL(rdma_sim_kick);

void rdma_sim_master_off(struct rdma_sim *sim)
{
	set_bit(MASTER_OFF, &sim->firmware->signals);
	rdma_sim_kick(sim);
}

/**
 * rdma_sim_submit() - queue a command
 * @sim: the function
 * @cmd: the command, which is not queued already
 *
 * Context: The model's poll().
 */
void rdma_sim_submit(struct rdma_sim *sim, struct rdma_sim_cmd *cmd)
{
	const struct rdma_sim_model *model = sim->model;

	lockdep_assert_held(&sim->lock);
	cmd->op = NULL;
	for (int i = 0; i < model->nr_opcodes && !cmd->op; i++)
		if (model->opcodes[i].code == cmd->code)
			cmd->op = &model->opcodes[i];
	if (!cmd->op)
		rdma_sim_error(sim, 0, "unknown opcode %#x", cmd->code);
	list_add_tail(&cmd->node, &sim->firmware->queue);
}
EXPORT_SYMBOL_GPL(rdma_sim_submit);

/**
 * rdma_sim_drop_commands() - forget the queued commands, without completing them
 * @sim: the function, locked
 */
void rdma_sim_drop_commands(struct rdma_sim *sim)
{
	lockdep_assert_held(&sim->lock);
	INIT_LIST_HEAD(&sim->firmware->queue);
	sim->firmware->delayed = NULL;
}
EXPORT_SYMBOL_GPL(rdma_sim_drop_commands);

static void tally_show(struct rdma_sim *sim, struct seq_file *m, int which)
{
	const struct rdma_sim_model *model = sim->model;
	u64 total = 0;

	for (int i = 0; i <= model->nr_opcodes; i++)
		total += sim->firmware->tally[i][which];
	seq_printf(m, "total %llu\n", total);
	for (int i = 0; i < model->nr_opcodes; i++)
		seq_printf(m, "%s %llu\n", model->opcodes[i].name, sim->firmware->tally[i][which]);
}

static void commands_show(struct rdma_sim *sim, struct seq_file *m)
{
	tally_show(sim, m, RAN);
}

static void refused_show(struct rdma_sim *sim, struct seq_file *m)
{
	tally_show(sim, m, REFUSED);
}

static int tally_line(struct rdma_sim *sim, char *line)
{
	struct rdma_sim_firmware *fw = sim->firmware;

	if (strcmp(line, "0"))
		return rdma_sim_error(sim, -EINVAL, "counts can only be set to 0");
	memset(fw->tally, 0, flex_array_size(fw, tally, sim->model->nr_opcodes + 1));
	return 0;
}

static int parse_order(struct rdma_sim *sim, const char *word, int *order)
{
	static const char * const special[] = { "none", "any" };
	int i = match_string(special, ARRAY_SIZE(special), word);

	if (i >= 0) {
		*order = i ? ANY_OPCODE : NO_OPCODE;
		return 0;
	}
	for (i = 0; i < sim->model->nr_opcodes; i++) {
		if (!strcmp(word, sim->model->opcodes[i].name)) {
			*order = i;
			return 0;
		}
	}
	return rdma_sim_error(sim, -EINVAL, "unknown opcode %s", word);
}

static void fail_show(struct rdma_sim *sim, struct seq_file *m)
{
	seq_printf(m, "%llu\n", sim->firmware->failed);
}

static int fail_line(struct rdma_sim *sim, char *line)
{
	struct rdma_sim_firmware *fw = sim->firmware;
	int order, err;
	u64 nth = 0;

	err = parse_order(sim, rdma_sim_word(&line), &order);
	if (err)
		return err;

	line = skip_spaces(line ?: "");
	if (order == NO_OPCODE ? *line : strcmp(line, "all") && (kstrtou64(line, 0, &nth) || !nth))
		return rdma_sim_error(sim, -EINVAL, "expected OPCODE N, OPCODE all or none");

	fw->fail = order;
	fw->fail_countdown = nth;
	if (order != NO_OPCODE)
		fw->failed = 0;
	return 0;
}

static void stall_show(struct rdma_sim *sim, struct seq_file *m)
{
	struct rdma_sim_firmware *fw = sim->firmware;
	struct rdma_sim_cmd *cmd;
	unsigned int held = 0;

	list_for_each_entry(cmd, &fw->queue, node)
		held += cmd != fw->delayed && ordered(sim, fw->stall, cmd);
	seq_printf(m, "%u\n", held);
}

static int stall_line(struct rdma_sim *sim, char *line)
{
	int err = parse_order(sim, line, &sim->firmware->stall);

	rdma_sim_kick(sim);
	return err;
}

static const struct rdma_sim_file files[] = {
	{ "commands", commands_show, tally_line },
	{ "refused", refused_show, tally_line },
	{ "fail", fail_show, fail_line },
	{ "stall", stall_show, stall_line },
};

/* Once sim->firmware is set, release, halt and destroy undo this, in that order. */
int rdma_sim_firmware_create(struct rdma_sim *sim)
{
	struct rdma_sim_firmware *fw;
	struct task_struct *thread;

	fw = kzalloc(struct_size(fw, tally, sim->model->nr_opcodes + 1), GFP_KERNEL);
	if (!fw)
		return -ENOMEM;
	thread = kthread_create(firmware_thread, sim, "rdma_sim/%s", sim->name);
	if (IS_ERR(thread)) {
		kfree(fw);
		return PTR_ERR(thread);
	}

	fw->thread = thread;
	fw->stall = NO_OPCODE;
	fw->fail = NO_OPCODE;
	INIT_LIST_HEAD(&fw->queue);
	init_irq_work(&fw->wake, wake_thread);
	sim->firmware = fw;
	return 0;
}

/* The model is ready to be polled. */
int rdma_sim_firmware_start(struct rdma_sim *sim)
{
	struct rdma_sim_firmware *fw = sim->firmware;
	int err = 0;

	wake_up_process(fw->thread);
	debugfs_create_u32("latency_ns", 0600, sim->dir, &fw->latency_ns);
	debugfs_create_u32("latency_ns_per_kib", 0600, sim->dir, &fw->latency_ns_per_kib);
	for (int i = 0; i < ARRAY_SIZE(files) && !err; i++)
		err = rdma_sim_add_file(sim, &files[i]);
	return err;
}

/* End stalls, failures and latency, so that the driver can let go. */
void rdma_sim_firmware_release(struct rdma_sim *sim)
{
	struct rdma_sim_firmware *fw = sim->firmware;

	guard(mutex)(&sim->lock);
	fw->leaving = true;
	fw->latency_ns = 0;
	fw->latency_ns_per_kib = 0;
	if (!list_empty(&fw->queue))
		rdma_sim_kick(sim);
}

/* No hook can find the function any more. The model's timers may still kick. */
void rdma_sim_firmware_halt(struct rdma_sim *sim)
{
	get_task_struct(sim->firmware->thread);
	kthread_stop(sim->firmware->thread);
}

void rdma_sim_firmware_destroy(struct rdma_sim *sim)
{
	irq_work_sync(&sim->firmware->wake);
	put_task_struct(sim->firmware->thread);
	kfree(sim->firmware);
}
