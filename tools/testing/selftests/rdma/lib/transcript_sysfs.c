// SPDX-License-Identifier: GPL-2.0
/* The counter files: names, modes, contents, and what may be written to them. */
#include <dirent.h>
#include <sys/stat.h>

#include "sysfs.h"
#include "transcript.h"

#define LIFESPAN "hw_counters/lifespan"

static int visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static void transcribe_file(const struct dut *dut, const char *dir, const char *name)
{
	struct stat status;
	__u64 value = 0;
	int err;

	transcript_case(dut, "%s/%s", dir, name);
	must(!stat(sysfs_path(dut, dir, name), &status));
	err = sysfs_read(dut, dir, name, &value);
	transcript_line("mode %o, owner %u:%u, %s %llu", status.st_mode, status.st_uid,
			status.st_gid, err ? strerrorname_np(-err) : "reads",
			dut->kind->name ? value : 0);
}

static void transcribe_directory(const struct dut *dut, const char *dir)
{
	struct dirent **entries;
	int count = scandir(sysfs_path(dut, dir, ""), &entries, visible, alphasort);

	transcript_case(dut, "%s/", dir);
	transcript_outcome(count < 0 ? errno : 0);
	if (count < 0)
		return;

	for (int i = 0; i < count; i++) {
		transcribe_file(dut, dir, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
}

static void transcribe_lifespans(const struct dut *dut)
{
	static const char * const texts[] = {
		"0", "20\n", "10000", "10001", "-1", "+40", "040", "0x10", " 20", "20 ", "2.5",
		"ten", "\n", "4294967316", "7",
	};
	__u64 value;

	for (unsigned int i = 0; i < ARRAY_SIZE(texts); i++) {
		transcript_case(dut, "write %u, '%.*s', to lifespan", i,
				(int)strcspn(texts[i], "\n"), texts[i]);
		transcript_outcome(sysfs_write(dut, LIFESPAN, texts[i]));
		must(!sysfs_read(dut, ".", LIFESPAN, &value));
		transcript_line("reads %llu", value);
	}
}

static int write_as_nobody(void *dut)
{
	become_nobody();
	return sysfs_write(dut, LIFESPAN, "20");
}

static int scrape_as_nobody(void *dut)
{
	struct values values;

	become_nobody();
	return sysfs_scrape(dut, "hw_counters", &values);
}

static int scrape_from_other_namespace(void *dut)
{
	struct values values;

	sysfs_enter_new_namespace();
	return sysfs_scrape(dut, "hw_counters", &values) &&
	       sysfs_scrape(dut, "counters", &values) ? ENOENT : 0;
}

void transcribe_sysfs(struct dut *dut)
{
	char lifespan[16];

	transcribe_directory(dut, "counters");
	transcribe_directory(dut, "hw_counters");
	transcribe_directory(dut, "../../hw_counters");

	transcript_case(dut, "read from another network namespace");
	transcript_outcome(reap(spawn(scrape_from_other_namespace, dut)));
	transcript_case(dut, "write to counters/link_downed");
	transcript_outcome(sysfs_write(dut, "counters/link_downed", "0"));

	if (file_read(lifespan, sizeof(lifespan), "%s", sysfs_path(dut, ".", LIFESPAN)))
		return;
	transcript_case(dut, "read as nobody");
	transcript_outcome(reap(spawn(scrape_as_nobody, dut)));
	transcript_case(dut, "write to lifespan as nobody");
	transcript_outcome(reap(spawn(write_as_nobody, dut)));
	transcribe_lifespans(dut);
	must(!sysfs_write(dut, LIFESPAN, lifespan));
}
