// SPDX-License-Identifier: GPL-2.0
/*
 * The directories hw_counters/, of a device or a port, and counters/.
 *
 * Only the device's own network namespace has them: they are added to the device
 * itself, never to the list of groups that its shadows in other namespaces share.
 */
#include <linux/slab.h>
#include <rdma/ib_sysfs.h>

#include "engine.h"

#define MAX_LIFESPAN	10000

/**
 * struct stat_file - a counter's file, or with no @group the lifespan file
 * @of_device: in a device's directory
 * @of_port: in a port's directory
 * @port: whose counter it is
 * @group: its table
 * @index: its field
 * @served: for counters/, the time of the sample that it last showed
 */
struct stat_file {
	union {
		struct device_attribute of_device;
		struct ib_port_attribute of_port;
	};
	struct rdma_stat_port *port;
	struct rdma_stat_group *group;
	unsigned int index;
	ktime_t served;
};

struct stat_files {
	struct attribute_group dir;
	struct stat_file files[];
};

static int hw_read(struct stat_file *file, u64 *value)
{
	struct rdma_stat_port *port = file->port;
	int err;

	err = stat_port_refresh(file->group, READ_ONCE(port->lifespan), STAT_NEVER);
	if (err)
		return err;

	guard(spinlock)(&port->lock);
	*value = port->view->totals[file->group->base + file->index];
	return 0;
}

/*
 * A sample serves each file once: a scrape shares it, while a program that polls
 * one file sees a new one each time. The value is the agent's, not our total.
 */
static int pma_read(struct stat_file *file, u64 *value)
{
	struct rdma_stat_source *source;
	ktime_t served;
	int err;

	scoped_guard(spinlock, &file->port->lock)
		served = file->served;
	err = stat_port_refresh(file->group, STAT_PMA_MAX_AGE, served);
	if (err)
		return err;

	guard(spinlock)(&file->port->lock);
	source = list_first_entry(&file->group->sources, struct rdma_stat_source, node);
	file->served = source->sampled;
	*value = source->raw[file->index];
	return 0;
}

static ssize_t file_emit(struct stat_file *file, char *buf)
{
	u64 value;
	int err;

	if (!file->group)
		return sysfs_emit(buf, "%u\n", READ_ONCE(file->port->lifespan));

	if (stat_group_is(file->group, RDMA_STAT_PMA))
		err = pma_read(file, &value);
	else
		err = hw_read(file, &value);
	return err ?: sysfs_emit(buf, "%llu\n", value);
}

static ssize_t lifespan_parse(struct stat_file *file, const char *buf, size_t count)
{
	int lifespan, err;

	err = kstrtoint(buf, 10, &lifespan);
	if (err)
		return err;
	if (lifespan < 0 || lifespan > MAX_LIFESPAN)
		return -EINVAL;

	WRITE_ONCE(file->port->lifespan, lifespan);
	return count;
}

static ssize_t device_file_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return file_emit(container_of(attr, struct stat_file, of_device), buf);
}

static ssize_t device_file_store(struct device *dev, struct device_attribute *attr,
				 const char *buf, size_t count)
{
	return lifespan_parse(container_of(attr, struct stat_file, of_device), buf, count);
}

static ssize_t port_file_show(struct ib_device *device, u32 port_num,
			      struct ib_port_attribute *attr, char *buf)
{
	return file_emit(container_of(attr, struct stat_file, of_port), buf);
}

static ssize_t port_file_store(struct ib_device *device, u32 port_num,
			       struct ib_port_attribute *attr, const char *buf, size_t count)
{
	return lifespan_parse(container_of(attr, struct stat_file, of_port), buf, count);
}

static struct attribute *file_init(struct stat_file *file, struct rdma_stat_port *port,
				   struct rdma_stat_group *group, unsigned int index)
{
	struct attribute *attr;

	*file = (struct stat_file){
		.port = port, .group = group, .index = index, .served = STAT_NEVER,
	};

	/* A switch has a port 0, whose only files are the agent's. */
	if (port->num || (group && stat_group_is(group, RDMA_STAT_PMA))) {
		file->of_port.show = port_file_show;
		file->of_port.store = group ? NULL : port_file_store;
		attr = &file->of_port.attr;
	} else {
		file->of_device.show = device_file_show;
		file->of_device.store = group ? NULL : device_file_store;
		attr = &file->of_device.attr;
	}

	sysfs_attr_init(attr);
	attr->name = group ? group->fields[index].name : "lifespan";
	attr->mode = group ? 0444 : 0644;
	return attr;
}

static bool group_has_files(const struct rdma_stat_group *group, bool pma)
{
	return !stat_group_is(group, RDMA_STAT_OPTIONAL) &&
	       stat_group_is(group, RDMA_STAT_PMA) == pma;
}

static unsigned int count_fields(struct rdma_stat_port *port, bool pma)
{
	struct rdma_stat_group *group;
	unsigned int count = 0;

	stat_for_each_group(group, port)
		count += group_has_files(group, pma) ? group->num_fields : 0;
	return count;
}

static int files_create(struct rdma_stat_port *port, bool pma, struct stat_files **result)
{
	unsigned int count = count_fields(port, pma) + !pma;
	struct rdma_stat_group *group;
	struct stat_files *files;
	struct attribute **attrs;
	struct stat_file *file;
	size_t size;

	size = struct_size(files, files, count);
	files = kvzalloc(size + array_size(count + 1, sizeof(*attrs)), GFP_KERNEL);
	if (!files)
		return -ENOMEM;

	file = files->files;
	attrs = (void *)files + size;
	files->dir.name = pma ? "counters" : "hw_counters";
	files->dir.attrs = attrs;

	stat_for_each_group(group, port) {
		for (unsigned int i = 0; group_has_files(group, pma) && i < group->num_fields; i++)
			*attrs++ = file_init(file++, port, group, i);
	}
	if (!pma)
		*attrs = file_init(file, port, NULL, 0);

	*result = files;
	return 0;
}

int stat_files_create(struct rdma_stat_port *port)
{
	struct ib_device *device = port->stats->device;
	int err = 0;

	if (count_fields(port, false))
		err = files_create(port, false, &port->hw_files);

	/* Scrapers expect this one even if the agent answers nothing. */
	if (port->agent)
		stat_pma_agent_start(port);
	else if (!err && device->ops.process_mad && rdma_is_port_valid(device, port->num))
		err = files_create(port, true, &port->pma_files);
	return err;
}

void stat_files_release(struct rdma_stat_port *port)
{
	kvfree(port->hw_files);
	kvfree(port->pma_files);
	kfree(port->agent);
}

/* They go with the device's directory. */
int rdma_stat_add_device_files(struct ib_device *device)
{
	struct stat_files *files = stat_port(device, 0)->hw_files;

	return files ? device_add_group(&device->dev, &files->dir) : 0;
}

/* Fills up to RDMA_STAT_PORT_GROUPS entries of @groups. */
void rdma_stat_port_groups(struct ib_device *device, u32 port_num,
			   const struct attribute_group **groups)
{
	struct rdma_stat_port *port = stat_port(device, port_num);

	if (port_num && port->hw_files)
		*groups++ = &port->hw_files->dir;
	if (port->pma_files)
		*groups = &port->pma_files->dir;
	else if (port->agent)
		*groups = stat_pma_agent_dir(port);
}
