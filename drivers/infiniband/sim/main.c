// SPDX-License-Identifier: GPL-2.0
/*
 * The models and their functions: the files "new" and "del".
 *
 * Memory reserved at boot is cut into windows. A function owns the window of
 * its index, so a register's address tells whose it is. Hooks look functions up
 * under RCU; everything else here holds functions_lock.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/debugfs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "common.h"

#define NR_WINDOWS	16

static unsigned long memory = 0x60000000;
module_param(memory, ulong, 0444);
MODULE_PARM_DESC(memory, "Address of 256 MiB that memmap= has reserved for the functions' BARs");

struct dentry *rdma_sim_root;
static DEFINE_MUTEX(functions_lock);
static LIST_HEAD(models);
static struct rdma_sim __rcu *functions[NR_WINDOWS];

static struct rdma_sim *function_at(unsigned int index)
{
	return rcu_dereference_protected(functions[index], lockdep_is_held(&functions_lock));
}

/**
 * rdma_sim_find() - find the function that a register belongs to
 * @model: the kind of function wanted
 * @reg: the register, in any kernel mapping of it
 * @offset: receives its offset in BAR 0
 *
 * Context: A hook.
 * Return: The function, or NULL if the register is someone else's.
 */
struct rdma_sim *rdma_sim_find(const struct rdma_sim_model *model, const void __iomem *reg,
			       unsigned long *offset)
{
	void *address = (void __force *)reg;
	struct rdma_sim *sim;
	phys_addr_t at;

	if (!is_vmalloc_addr(address))
		return NULL;
	at = slow_virt_to_phys(address) - memory;
	if (at >= NR_WINDOWS * RDMA_SIM_WINDOW)
		return NULL;

	sim = rcu_dereference_sched(functions[at / RDMA_SIM_WINDOW]);
	*offset = at % RDMA_SIM_WINDOW;
	return sim && sim->model == model ? sim : NULL;
}
EXPORT_SYMBOL_GPL(rdma_sim_find);

/**
 * rdma_sim_kick_all() - kick every function of a model
 * @model: the model
 *
 * Context: A hook that cannot tell which function's doorbell rang.
 */
void rdma_sim_kick_all(const struct rdma_sim_model *model)
{
	for (int i = 0; i < NR_WINDOWS; i++) {
		struct rdma_sim *sim = rcu_dereference_sched(functions[i]);

		if (sim && sim->model == model)
			rdma_sim_kick(sim);
	}
}
EXPORT_SYMBOL_GPL(rdma_sim_kick_all);

static void objects_show(struct rdma_sim *sim, struct seq_file *m)
{
	for (int i = 0; i < sim->model->nr_kinds; i++)
		seq_printf(m, "%s %lu\n", sim->model->kinds[i], sim->objects[i]);
}

static const struct rdma_sim_file objects_file = { "objects", objects_show };

/* Take apart a function that has got as far as its directory. */
static void function_destroy(struct rdma_sim *sim, bool initialised)
{
	if (sim->firmware)
		rdma_sim_firmware_release(sim);
	rdma_sim_remove_files(sim);
	if (sim->pci)
		rdma_sim_pci_unplug(sim);

	RCU_INIT_POINTER(functions[sim->index], NULL);
	synchronize_rcu_expedited();
	if (sim->firmware)
		rdma_sim_firmware_halt(sim);
	if (initialised)
		sim->model->cleanup(sim);
	if (sim->firmware)
		rdma_sim_firmware_destroy(sim);
	if (sim->pci)
		rdma_sim_pci_destroy(sim);
	kfree(sim->objects);
	kvfree(sim);
}

static int function_prepare(struct rdma_sim *sim)
{
	sim->objects = kcalloc(sim->model->nr_kinds, sizeof(*sim->objects), GFP_KERNEL);
	if (!sim->objects)
		return -ENOMEM;

	return rdma_sim_pci_create(sim, memory + sim->index * RDMA_SIM_WINDOW) ?:
	       rdma_sim_firmware_create(sim) ?:
	       sim->model->init(sim);
}

static int function_create(const struct rdma_sim_model *model, const char *name,
			   unsigned long options, unsigned int index)
{
	struct rdma_sim *sim = kvzalloc(model->size, GFP_KERNEL);
	int err;

	if (!sim)
		return -ENOMEM;
	sim->model = model;
	sim->index = index;
	sim->options = options;
	strscpy(sim->name, name);
	mutex_init(&sim->lock);
	INIT_LIST_HEAD(&sim->files);

	sim->dir = debugfs_create_dir(name, rdma_sim_root);
	err = PTR_ERR_OR_ZERO(sim->dir);
	if (err) {
		kvfree(sim);
		return err;
	}

	err = function_prepare(sim);
	if (err) {
		function_destroy(sim, false);
		return err;
	}

	rcu_assign_pointer(functions[index], sim);
	err = rdma_sim_firmware_start(sim) ?:
	      rdma_sim_add_file(sim, &objects_file) ?:
	      rdma_sim_add_file(sim, &rdma_sim_inject_file) ?:
	      rdma_sim_pci_plug(sim);
	if (err)
		function_destroy(sim, true);
	return err;
}

static const struct rdma_sim_model *model_named(const char *name)
{
	struct rdma_sim_model *model;

	list_for_each_entry(model, &models, node)
		if (!strcmp(model->name, name))
			return model;
	return NULL;
}

static int new_line(struct rdma_sim *unused, char *line)
{
	const char *name = rdma_sim_word(&line);
	const char *word = rdma_sim_word(&line);
	const struct rdma_sim_model *model;
	unsigned long options = 0;

	if (!word || strlen(name) >= sizeof_field(struct rdma_sim, name) || strpbrk(name, "/.")) {
		pr_info("expected NAME MODEL [OPTION...], with a short name free of '/' and '.'\n");
		return -EINVAL;
	}

	guard(mutex)(&functions_lock);
	model = model_named(word);
	if (!model) {
		pr_info("no model %s is loaded\n", word);
		return -ENODEV;
	}
	while ((word = rdma_sim_word(&line))) {
		int option = model->options ? match_string(model->options, -1, word) : -EINVAL;

		if (option < 0) {
			pr_info("%s has no option %s\n", model->name, word);
			return -EINVAL;
		}
		options |= BIT(option);
	}

	for (int i = 0; i < NR_WINDOWS; i++)
		if (!function_at(i))
			return function_create(model, name, options, i);
	pr_info("there is room for %d functions only\n", NR_WINDOWS);
	return -ENOSPC;
}

static int del_line(struct rdma_sim *unused, char *line)
{
	guard(mutex)(&functions_lock);
	for (int i = 0; i < NR_WINDOWS; i++) {
		struct rdma_sim *sim = function_at(i);

		if (sim && !strcmp(sim->name, line)) {
			function_destroy(sim, true);
			return 0;
		}
	}
	pr_info("there is no function %s\n", line);
	return -ENOENT;
}

static const struct rdma_sim_file new_file = { "new", .line = new_line };
static const struct rdma_sim_file del_file = { "del", .line = del_line };

/**
 * rdma_sim_register() - offer a model to "new"
 * @model: the model, whose hooks are in place
 */
void rdma_sim_register(struct rdma_sim_model *model)
{
	guard(mutex)(&functions_lock);
	list_add(&model->node, &models);
}
EXPORT_SYMBOL_GPL(rdma_sim_register);

/**
 * rdma_sim_unregister() - withdraw a model and remove its functions
 * @model: the model, whose hooks are still in place
 */
void rdma_sim_unregister(struct rdma_sim_model *model)
{
	guard(mutex)(&functions_lock);
	list_del(&model->node);
	for (int i = 0; i < NR_WINDOWS; i++) {
		struct rdma_sim *sim = function_at(i);

		if (sim && sim->model == model)
			function_destroy(sim, true);
	}
}
EXPORT_SYMBOL_GPL(rdma_sim_unregister);

static int __init rdma_sim_init(void)
{
	int err;

	if (!IS_ALIGNED(memory, RDMA_SIM_WINDOW) ||
	    region_intersects(memory, NR_WINDOWS * RDMA_SIM_WINDOW, IORESOURCE_MEM,
			      IORES_DESC_RESERVED) != REGION_INTERSECTS) {
		pr_err("boot with memmap=256M$%#lx, aligned to 16 MiB\n", memory);
		return -ENXIO;
	}

	rdma_sim_root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	err = rdma_sim_add_file(NULL, &new_file) ?: rdma_sim_add_file(NULL, &del_file);
	if (err)
		rdma_sim_remove_files(NULL);
	return err;
}
module_init(rdma_sim_init);

static void __exit rdma_sim_exit(void)
{
	rdma_sim_remove_files(NULL);
}
module_exit(rdma_sim_exit);

MODULE_DESCRIPTION("Common code of the RDMA adapter models");
MODULE_LICENSE("GPL");
