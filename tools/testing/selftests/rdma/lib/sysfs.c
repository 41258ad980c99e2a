// SPDX-License-Identifier: GPL-2.0
/* The counter files. */
#include <dirent.h>
#include <limits.h>
#include <sched.h>
#include <sys/mount.h>

#include "sysfs.h"

#define CLASS "/sys/class/infiniband"

bool sysfs_device_exists(const char *name)
{
	char text[64];

	return !file_read(text, sizeof(text), CLASS "/%s/node_type", name);
}

void sysfs_enter_new_namespace(void)
{
	must(!unshare(CLONE_NEWNET | CLONE_NEWNS));
	must(!mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(!mount("sysfs", "/sys", "sysfs", 0, NULL));
}

const char *sysfs_path(const struct dut *dut, const char *dir, const char *name)
{
	static __thread char path[PATH_MAX];

	snprintf(path, sizeof(path), CLASS "/%s/ports/%u/%s/%s", dut->name, dut->port, dir, name);
	return path;
}

int sysfs_read(const struct dut *dut, const char *dir, const char *name, __u64 *value)
{
	char text[32];
	size_t digits;
	int err;

	err = file_read(text, sizeof(text), "%s", sysfs_path(dut, dir, name));
	if (err)
		return err;
	digits = strspn(text, "0123456789");
	if (!digits || strcmp(text + digits, "\n"))
		return -EBADMSG;
	*value = strtoull(text, NULL, 10);
	return 0;
}

int sysfs_write(const struct dut *dut, const char *path, const char *text)
{
	return file_write(text, "%s", sysfs_path(dut, ".", path));
}

int sysfs_scrape(const struct dut *dut, const char *dir, struct values *values)
{
	DIR *stream = opendir(sysfs_path(dut, dir, ""));
	struct dirent *entry;
	int first = 0;

	values->count = 0;
	if (!stream)
		return -errno;
	while ((entry = readdir(stream))) {
		__u64 value = 0;
		int err;

		if (entry->d_name[0] == '.' || !strcmp(entry->d_name, "lifespan"))
			continue;
		err = sysfs_read(dut, dir, entry->d_name, &value);
		if (!err)
			value_add(values, entry->d_name)->value = value;
		first = first ?: err;
	}
	closedir(stream);
	return first;
}

static __u64 counter(const struct dut *dut, const char *dir, const char *name)
{
	__u64 value = 0;
	int err = sysfs_read(dut, dir, name, &value);

	if (err)
		die("%s: %s", sysfs_path(dut, dir, name), strerror(-err));
	return value;
}

__u64 hw_counter(const struct dut *dut, const char *name)
{
	return counter(dut, "hw_counters", name);
}

__u64 pma_counter(const struct dut *dut, const char *name)
{
	return counter(dut, "counters", name);
}

void set_lifespan(const struct dut *dut, unsigned int ms)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", ms);
	must(!sysfs_write(dut, "hw_counters/lifespan", text));
}
