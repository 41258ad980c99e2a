/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the adapter models share.
 *
 * A model (struct rdma_sim_model) is one kind of adapter. A function (struct
 * rdma_sim) is one instance: a PCI device on a bus of its own, a thread that
 * plays its firmware, and a debugfs directory.
 *
 * A function's registers are plain memory, so a write to them tells nobody. A
 * model hooks the driver function that rings its doorbell, and kicks the
 * thread from there. The thread polls the model, which submits the commands
 * that it finds. Each then passes the stall, the latency clock and the failure
 * order, one at a time, and goes back to the model to be executed.
 *
 * rdma_sim.lock covers all of a function's state, the model's part too. Every
 * operation of a model but init() and cleanup() runs under it. inject() may drop
 * it to wait for the driver.
 */
#ifndef RDMA_SIM_H
#define RDMA_SIM_H

#include <linux/io.h>
#include <linux/kprobes.h>
#include <linux/mutex.h>
#include <linux/pci.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>

/* A function's BARs together are at most this large. */
#define RDMA_SIM_WINDOW		SZ_16M
#define RDMA_SIM_MAX_ARGS	40

struct rdma_sim;
struct rdma_sim_firmware;
struct rdma_sim_pci;

/**
 * struct rdma_sim_opcode - a command that a model knows
 * @code: its number in the command interface
 * @name: its name in debugfs
 * @run: carries it out; the buffers and the result are the model's business
 * @arg: for @run, where several opcodes share one
 */
struct rdma_sim_opcode {
	u16 code;
	const char *name;
	int (*run)(struct rdma_sim *sim, const struct rdma_sim_opcode *op, void *in, void *out);
	unsigned long arg;
};

/**
 * struct rdma_sim_cmd - a command in flight, embedded in the model's own slot
 * @code: the opcode; set by the model
 * @reply_size: bytes in the reply, for the latency; set by the model
 * @op: the entry for @code, or NULL if the model has none
 * @node: in the function's queue
 */
struct rdma_sim_cmd {
	u16 code;
	u32 reply_size;
	const struct rdma_sim_opcode *op;
	struct list_head node;
};

/**
 * struct rdma_sim_event - a line written to "inject": TARGET [NUMBER] KEY=VALUE...
 * @target: the first word
 * @number: the number after it, or U64_MAX
 * @error: set once a value was malformed
 * @nr_args: entries in @args
 * @args: the keys that the model has not taken yet, with their values
 */
struct rdma_sim_event {
	const char *target;
	u64 number;
	int error;
	unsigned int nr_args;
	struct {
		const char *key;
		const char *value;
	} args[RDMA_SIM_MAX_ARGS];
};

/**
 * struct rdma_sim_model - one kind of adapter
 * @name: as written to "new"
 * @size: of the model's function, which starts with a struct rdma_sim
 * @options: words that "new" accepts, up to a NULL; word n sets bit n of
 *	rdma_sim.options
 * @vendor: PCI vendor id
 * @device: PCI device id
 * @bar_size: of the 64-bit BARs 0 and 2: powers of two, or 0 for none
 * @msix_vectors: size of the MSI-X table
 * @msix_offset: of that table in BAR 0; the pending bits follow 4 KiB later
 * @opcodes: the commands
 * @nr_opcodes: entries in @opcodes
 * @kinds: names of the kinds of object counted in rdma_sim.objects
 * @nr_kinds: entries in @kinds
 * @init: prepare the registers; the PCI device does not exist yet
 * @cleanup: free everything; the PCI device and the thread are gone
 * @stop: optional; the driver has turned bus mastering off, so its memory is
 *	out of bounds. Queued commands are already dropped.
 * @poll: after a kick: look at the doorbells and call rdma_sim_submit()
 * @execute: run a command and complete it, or with @fail complete it with an
 *	internal error and no effect. Returns false if the firmware refused it.
 * @inject: apply an event, or return an errno and change nothing
 * @node: in the list of models
 */
struct rdma_sim_model {
	const char *name;
	size_t size;
	const char * const *options;
	u16 vendor;
	u16 device;
	u32 bar_size[2];
	u16 msix_vectors;
	u32 msix_offset;
	const struct rdma_sim_opcode *opcodes;
	unsigned int nr_opcodes;
	const char * const *kinds;
	unsigned int nr_kinds;

	int (*init)(struct rdma_sim *sim);
	void (*cleanup)(struct rdma_sim *sim);
	void (*stop)(struct rdma_sim *sim);
	void (*poll)(struct rdma_sim *sim);
	bool (*execute)(struct rdma_sim *sim, struct rdma_sim_cmd *cmd, bool fail);
	int (*inject)(struct rdma_sim *sim, struct rdma_sim_event *event);

	struct list_head node;
};

/**
 * struct rdma_sim - one function
 * @model: its kind
 * @name: of its debugfs directory
 * @index: unique among live functions, from 0; for MAC addresses and GUIDs
 * @options: bits from rdma_sim_model.options
 * @bar: the model's view of BARs 0 and 2; the first MiB of each starts as zeros
 * @bar_start: their physical addresses
 * @dir: its debugfs directory, to which init() may add files
 * @lock: covers the function's state
 * @objects: live objects of each kind; kept by the model
 */
struct rdma_sim {
	const struct rdma_sim_model *model;
	char name[32];
	unsigned int index;
	unsigned long options;
	void __iomem *bar[2];
	phys_addr_t bar_start[2];
	struct dentry *dir;
	struct mutex lock; /* see above */
	unsigned long *objects;

	/* private: to the common code */
	struct list_head files;
	struct rdma_sim_pci *pci;
	struct rdma_sim_firmware *firmware;
};

/**
 * struct rdma_sim_hook - a call into the model whenever a kernel function runs
 * @module: the module that defines it, loaded or not; NULL for the kernel
 * @symbol: the function
 * @after: call when it returns, instead of when it is entered
 * @call: gets the function's first two arguments. Runs as if in an NMI, so it
 *	may do little but find a function, set bits and kick.
 */
struct rdma_sim_hook {
	const char *module;
	const char *symbol;
	bool after;
	void (*call)(unsigned long arg0, unsigned long arg1);

	/* private: */
	struct kretprobe probe;
	struct notifier_block modules;
	bool armed;
};

/**
 * struct rdma_sim_file - a control file; a function's files run under its lock
 * @name: in debugfs
 * @show: optional; prints its contents
 * @line: optional; applies one line written to it, or returns an errno
 */
struct rdma_sim_file {
	const char *name;
	void (*show)(struct rdma_sim *sim, struct seq_file *m);
	int (*line)(struct rdma_sim *sim, char *line);
};

/* files.c */
int rdma_sim_add_file(struct rdma_sim *sim, const struct rdma_sim_file *file);

/* main.c */
void rdma_sim_register(struct rdma_sim_model *model);
void rdma_sim_unregister(struct rdma_sim_model *model);
struct rdma_sim *rdma_sim_find(const struct rdma_sim_model *model, const void __iomem *reg,
			       unsigned long *offset);
void rdma_sim_kick_all(const struct rdma_sim_model *model);

/* hook.c */
int rdma_sim_hook_add(struct rdma_sim_hook *hook);
void rdma_sim_hook_del(struct rdma_sim_hook *hook);

/* firmware.c */
void rdma_sim_kick(struct rdma_sim *sim);
void rdma_sim_submit(struct rdma_sim *sim, struct rdma_sim_cmd *cmd);
void rdma_sim_drop_commands(struct rdma_sim *sim);

/* pci.c */
void rdma_sim_interrupt(struct rdma_sim *sim, unsigned int vector);

/* inject.c: take each key that the target knows, then check, then apply. */
const char *rdma_sim_take_text(struct rdma_sim_event *event, const char *key);
u64 rdma_sim_take(struct rdma_sim_event *event, const char *key, u64 absent, u64 max);
int rdma_sim_event_check(struct rdma_sim *sim, const struct rdma_sim_event *event);

/* Log why a line was refused, and evaluate to @err. */
#define rdma_sim_error(sim, err, fmt, ...) \
	({ pr_info_ratelimited("rdma_sim: %s: " fmt "\n", (sim)->name, ##__VA_ARGS__); (err); })

/* There is no IOMMU, so a bus address is a physical one. */
static inline void *rdma_sim_dma(u64 address)
{
	return phys_to_virt(address);
}

#endif /* RDMA_SIM_H */
