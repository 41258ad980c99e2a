// SPDX-License-Identifier: GPL-2.0
/*
 * Hooks: kprobes on the functions with which a driver rings its doorbells.
 *
 * A hook on a module's function is armed while that module is loaded, from
 * before its init function runs until after its exit function has returned.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/ptrace.h>

#include "sim.h"

static DEFINE_MUTEX(hooks_lock);

static int on_call(struct kprobe *probe, struct pt_regs *regs)
{
	struct rdma_sim_hook *hook = container_of(probe, struct rdma_sim_hook, probe.kp);

	hook->call(regs_get_kernel_argument(regs, 0), regs_get_kernel_argument(regs, 1));
	return 0;
}

static int save_arguments(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	unsigned long *args = (unsigned long *)instance->data;

	args[0] = regs_get_kernel_argument(regs, 0);
	args[1] = regs_get_kernel_argument(regs, 1);
	return 0;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	unsigned long *args = (unsigned long *)instance->data;
	struct kretprobe *probe = get_kretprobe(instance);

	if (probe)
		container_of(probe, struct rdma_sim_hook, probe)->call(args[0], args[1]);
	return 0;
}

static int arm(struct rdma_sim_hook *hook)
{
	struct kretprobe *probe = &hook->probe;
	int err;

	guard(mutex)(&hooks_lock);
	if (hook->armed)
		return 0;

	*probe = (struct kretprobe){ .kp.symbol_name = hook->symbol };
	if (hook->after) {
		probe->entry_handler = save_arguments;
		probe->handler = on_return;
		probe->data_size = 2 * sizeof(unsigned long);
		/* A call that finds no free instance would be a lost doorbell. */
		probe->maxactive = 256;
		err = register_kretprobe(probe);
	} else {
		probe->kp.pre_handler = on_call;
		err = register_kprobe(&probe->kp);
	}
	hook->armed = !err;
	return err;
}

static void disarm(struct rdma_sim_hook *hook)
{
	guard(mutex)(&hooks_lock);
	if (!hook->armed)
		return;

	if (hook->after)
		unregister_kretprobe(&hook->probe);
	else
		unregister_kprobe(&hook->probe.kp);
	hook->armed = false;
}

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	struct rdma_sim_hook *hook = container_of(block, struct rdma_sim_hook, modules);
	struct module *module = data;

	if (!hook->module || strcmp(module->name, hook->module))
		return NOTIFY_DONE;

	if (state == MODULE_STATE_GOING)
		disarm(hook);
	else if (state == MODULE_STATE_COMING && arm(hook))
		pr_err("cannot hook %s in %s\n", hook->symbol, hook->module);
	return NOTIFY_OK;
}

/**
 * rdma_sim_hook_add() - start calling a hook
 * @hook: the hook
 *
 * Return: 0, also if the function's module is yet to be loaded, or an errno.
 */
int rdma_sim_hook_add(struct rdma_sim_hook *hook)
{
	int err;

	hook->modules.notifier_call = on_module;
	register_module_notifier(&hook->modules);

	err = arm(hook);
	if (!err || (err == -ENOENT && hook->module))
		return 0;
	unregister_module_notifier(&hook->modules);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_sim_hook_add);

/**
 * rdma_sim_hook_del() - stop calling a hook, and wait for the calls under way
 * @hook: the hook
 */
void rdma_sim_hook_del(struct rdma_sim_hook *hook)
{
	unregister_module_notifier(&hook->modules);
	disarm(hook);
}
EXPORT_SYMBOL_GPL(rdma_sim_hook_del);
