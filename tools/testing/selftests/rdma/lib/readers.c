// SPDX-License-Identifier: GPL-2.0
/* The ways in which monitors read a port. */
#include <fcntl.h>
#include <glob.h>

#include "nldev.h"
#include "readers.h"
#include "sysfs.h"

int read_counters(void *dut)
{
	struct values values;

	return sysfs_scrape(dut, "counters", &values);
}

int read_counters_quickly(void *dut)
{
	char text[32];
	glob_t files;
	int fds[21];

	must(!glob(sysfs_path(dut, "counters", "*"), 0, NULL, &files));
	must(files.gl_pathc == ARRAY_SIZE(fds));
	for (size_t i = 0; i < files.gl_pathc; i++)
		fds[i] = open(files.gl_pathv[i], O_RDONLY);
	for (size_t i = 0; i < files.gl_pathc; i++)
		must(read(fds[i], text, sizeof(text)) > 0);
	for (size_t i = 0; i < files.gl_pathc; i++)
		close(fds[i]);
	globfree(&files);
	return 0;
}

int read_hw_counters(void *dut)
{
	struct values values;

	return sysfs_scrape(dut, "hw_counters", &values);
}

static int gate[2];

static int scrape_when_gate_opens(void *dut)
{
	char byte;

	close(gate[1]);
	must(!read(gate[0], &byte, 1));
	return read_hw_counters(dut);
}

int read_hw_counters_16_times_at_once(void *dut)
{
	pid_t pids[16];
	int err = 0;

	must(!pipe(gate));
	for (unsigned int i = 0; i < ARRAY_SIZE(pids); i++)
		pids[i] = spawn(scrape_when_gate_opens, dut);
	close(gate[0]);
	close(gate[1]);
	for (unsigned int i = 0; i < ARRAY_SIZE(pids); i++)
		err = reap(pids[i]) ?: err;
	return err;
}

int read_queue_file(void *arg)
{
	const struct dut *dut = arg;
	__u64 value;

	return sysfs_read(dut, "hw_counters", dut->kind->counter, &value);
}

int read_port_wide_file(void *dut)
{
	__u64 value;

	return sysfs_read(dut, "hw_counters", "np_cnp_sent", &value);
}

int read_port(void *dut)
{
	return nldev_port(dut, NULL);
}

int read_sets(void *dut)
{
	return nldev_sets(dut, NULL);
}

int read_mrs(void *dut)
{
	return nldev_mrs(dut, NULL);
}
