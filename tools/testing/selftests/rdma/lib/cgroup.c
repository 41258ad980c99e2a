// SPDX-License-Identifier: GPL-2.0
/* Making, entering and removing cgroups. */
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>

#include "cgroup.h"

static const char *directory(const char *path)
{
	static __thread char full[PATH_MAX];

	snprintf(full, sizeof(full), CGROUP_ROOT "%s", path);
	return full;
}

void cgroup_enter(const char *fmt, ...)
{
	char path[PATH_MAX / 2], *end = path;
	va_list args;

	va_start(args, fmt);
	vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);

	while (*end) {
		char next;

		end = strchrnul(end + 1, '/');
		next = *end;
		*end = '\0';
		must(!mkdir(directory(path), 0755) || errno == EEXIST);
		*end = next;
	}
	must(!file_write("0", "%s/cgroup.procs", directory(path)));
}

static int remove_one(const char *path, const struct stat *stat, int type, struct FTW *ftw)
{
	must(type != FTW_DP || eventually(!rmdir(path)));
	return 0;
}

void cgroup_remove(const char *path)
{
	must(!nftw(directory(path), remove_one, 16, FTW_DEPTH) || errno == ENOENT);
}

__u64 cgroup_id(const char *path)
{
	struct stat status;

	must(!stat(directory(path), &status));
	return status.st_ino;
}
