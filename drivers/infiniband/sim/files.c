// SPDX-License-Identifier: GPL-2.0
/*
 * Control files: text in debugfs that is read whole and written line by line.
 *
 * A binding ties a file's handlers to its function. It lives until the
 * function's directory is gone, after which debugfs lets no call through.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "common.h"

struct binding {
	struct list_head node;
	struct rdma_sim *sim;
	const struct rdma_sim_file *file;
};

static int file_show(struct seq_file *m, void *unused)
{
	const struct binding *binding = m->private;

	if (!binding->file->show)
		return -EINVAL;

	guard(mutex)(&binding->sim->lock);
	binding->file->show(binding->sim, m);
	return 0;
}

static int apply_line(const struct binding *binding, char *line)
{
	if (!binding->file->line)
		return -EINVAL;
	if (!binding->sim)
		return binding->file->line(NULL, line);

	guard(mutex)(&binding->sim->lock);
	return binding->file->line(binding->sim, line);
}

static ssize_t file_write(struct file *file, const char __user *buf, size_t count, loff_t *pos)
{
	char *text, *rest, *line;
	int err = 0;

	if (count > SZ_4K)
		return -E2BIG;
	text = memdup_user_nul(buf, count);
	if (IS_ERR(text))
		return PTR_ERR(text);

	rest = text;
	while (!err && (line = strsep(&rest, "\n"))) {
		line = strim(line);
		if (*line)
			err = apply_line(file_inode(file)->i_private, line);
	}
	kfree(text);
	return err ?: count;
}
DEFINE_SHOW_STORE_ATTRIBUTE(file);

static LIST_HEAD(top_bindings);

/**
 * rdma_sim_add_file() - create a control file
 * @sim: the function in whose directory it goes, or NULL for the top one
 * @file: its name and handlers
 *
 * The file goes with its directory.
 *
 * Return: 0 or -ENOMEM.
 */
int rdma_sim_add_file(struct rdma_sim *sim, const struct rdma_sim_file *file)
{
	struct binding *binding = kmalloc(sizeof(*binding), GFP_KERNEL);

	if (!binding)
		return -ENOMEM;
	binding->sim = sim;
	binding->file = file;
	list_add(&binding->node, sim ? &sim->files : &top_bindings);
	debugfs_create_file(file->name, (file->show ? 0400 : 0) | (file->line ? 0200 : 0),
			    sim ? sim->dir : rdma_sim_root, binding, &file_fops);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_sim_add_file);

/* Remove the directory of @sim, or the top one. Waits for its files' callers. */
void rdma_sim_remove_files(struct rdma_sim *sim)
{
	struct binding *binding, *next;

	debugfs_remove(sim ? sim->dir : rdma_sim_root);
	list_for_each_entry_safe(binding, next, sim ? &sim->files : &top_bindings, node)
		kfree(binding);
}

/* Split the next word off @line. Returns NULL at its end. */
char *rdma_sim_word(char **line)
{
	char *word;

	do {
		word = strsep(line, " \t");
	} while (word && !*word);
	return word;
}
