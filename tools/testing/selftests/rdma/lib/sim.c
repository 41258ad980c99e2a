// SPDX-License-Identifier: GPL-2.0
/* The control files of the adapter models. */
#include <glob.h>
#include <limits.h>

#include "sim.h"

bool sim_loaded(const char *driver)
{
	char text[16];

	return !file_read(text, sizeof(text), "/sys/module/%s_sim/initstate", driver);
}

bool sim_exists(const char *function)
{
	char pci[32];

	return !file_read(pci, sizeof(pci), SIM_ROOT "/%s/pci", function);
}

void sim_add(const char *function, const char *model)
{
	char line[256];

	snprintf(line, sizeof(line), "%s %s\n", function, model);
	must(!file_write(line, SIM_ROOT "/new"));
}

void sim_del(const char *function)
{
	must(!file_write(function, SIM_ROOT "/del"));
}

int sim_device_name(const char *function, char *name, size_t size)
{
	char pci[32], pattern[PATH_MAX];
	glob_t found;

	must(!file_read(pci, sizeof(pci), SIM_ROOT "/%s/pci", function));
	snprintf(pattern, sizeof(pattern), "/sys/bus/pci/devices/%s/infiniband/*",
		 strtok(pci, "\n"));
	if (glob(pattern, 0, NULL, &found))
		return -ENODEV;
	snprintf(name, size, "%s", basename(found.gl_pathv[0]));
	globfree(&found);
	return 0;
}

void sim_write(const struct dut *dut, const char *file, const char *fmt, ...)
{
	char line[1024];
	va_list args;
	int err;

	va_start(args, fmt);
	vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);
	err = file_write(line, SIM_ROOT "/%s/%s", dut->kind->name, file);
	if (err)
		die("%s/%s: %s: %s", dut->kind->name, file, line, strerror(-err));
}

/* The last number on the first line that starts with the word @key. */
__u64 sim_read(const struct dut *dut, const char *file, const char *key)
{
	size_t length = key ? strlen(key) : 0;
	char path[PATH_MAX], line[256];
	FILE *stream;

	snprintf(path, sizeof(path), SIM_ROOT "/%s/%s", dut->kind->name, file);
	stream = fopen(path, "r");
	must(stream);
	while (fgets(line, sizeof(line), stream)) {
		if (key && (strncmp(line, key, length) || line[length] != ' '))
			continue;
		fclose(stream);
		return strtoull(strrchr(line, ' ') ?: line, NULL, 0);
	}
	die("%s has no %s", path, key ?: "number");
}

unsigned int sim_qp_set(const struct dut *dut, __u32 qpn)
{
	char key[16];

	snprintf(key, sizeof(key), "%u", qpn);
	return sim_read(dut, "qps", key);
}
