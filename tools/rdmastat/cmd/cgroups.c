// SPDX-License-Identifier: GPL-2.0
/*
 * What a cgroup is, by its path alone. These are the layouts that it knows:
 *
 *   /system.slice/[NODE_]slurmstepd.scope/job_ID/step_N/user/task_N
 *   /kubepods[/burstable|/besteffort]/podUID/CONTAINER
 *   /kubepods.slice[/kubepods-QOS.slice]/kubepods[-QOS]-podUID.slice/RUNTIME-ID.scope
 *   /docker/ID, /system.slice/docker-ID.scope, /machine.slice/libpod-ID.scope
 *   /NAME.slice/.../NAME.service, .../user@UID.service/app.slice/NAME.scope
 */
#include <fnmatch.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "cmd.h"

#define MOUNT_POINT		"/sys/fs/cgroup"
#define HEX			"0123456789abcdef"
#define CONTAINER_ID_LENGTH	64
#define CONTAINER_ID_SHOWN	12
#define MIN_POD_UID_LENGTH	32

/* Cgroups that are there to hold jobs, whether they have any now or not. */
static const char * const holders[] = {
	"*.slice", "user@*.service", "*slurmstepd.scope", "kubepods", "docker", "libpod_parent",
};

static const char *last_name(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static bool parent_ends_with(const char *path, const char *ending)
{
	size_t length = strlen(ending), before = last_name(path) - path;

	return before > length && !strncmp(path + before - 1 - length, ending, length);
}

/* Each of the next three returns where the id starts in @path, or NULL. */
static const char *slurm_id(const char *path)
{
	const char *name = last_name(path);

	if (!parent_ends_with(path, "slurmstepd.scope") || !strcmp(name, "system"))
		return NULL;
	return strncmp(name, "job_", 4) ? name : name + 4;
}

static const char *pod_id(const char *path)
{
	const char *name = last_name(path), *id = strstr(name, "-pod");
	size_t length;

	if (!strstr(path, "kubepods") || (!id && strncmp(name, "pod", 3)))
		return NULL;
	id = id ? id + 4 : name + 3;
	length = strspn(id, HEX "-_");
	if (length < MIN_POD_UID_LENGTH || (id[length] && strcmp(id + length, ".slice")))
		return NULL;
	return id;
}

static const char *container_id(const char *path)
{
	const char *name = last_name(path);
	const char *id = strrchr(name, '-') ? strrchr(name, '-') + 1 : name;

	return strspn(id, HEX) == CONTAINER_ID_LENGTH ? id : NULL;
}

static bool is_holder(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(holders); i++) {
		if (!fnmatch(holders[i], last_name(path), 0))
			return true;
	}
	return !strcmp(path, "/") || parent_ends_with(path, "/kubepods");
}

enum rank cgroup_rank(const char *path)
{
	if (options.depth) {
		unsigned long depth = 0;

		for (const char *at = path; *at; at++)
			depth += *at == '/' && at[1];
		return depth < options.depth ? RANK_HOLDER : RANK_PLAIN;
	}
	if (slurm_id(path) || pod_id(path))
		return RANK_SCHEDULED;
	if (container_id(path))
		return RANK_CONTAINER;
	return is_holder(path) ? RANK_HOLDER : RANK_PLAIN;
}

/* The result is escaped. Only a path starts with a slash. */
char *cgroup_job_name(const char *path)
{
	const char *id = pod_id(path);

	if (id) {
		char *name = format("pod:%.*s", (int)strcspn(id, "."), id);

		/* A dash separates the levels of a slice, so systemd's names have none. */
		for (char *at = name; (at = strchr(at, '_'));)
			*at = '-';
		return name;
	}
	if (slurm_id(path))
		return format("slurm:%s", brief_escape(slurm_id(path)));
	if (container_id(path))
		return format("container:%.*s", CONTAINER_ID_SHOWN, container_id(path));
	if (!fnmatch("*.service", path, 0) || !fnmatch("*.scope", path, 0))
		return format("unit:%s", brief_escape(last_name(path)));
	return escape(path);
}

static uint64_t directory_id(const char *path)
{
	struct statfs filesystem;
	struct stat status;

	if (statfs(path, &filesystem) || filesystem.f_type != CGROUP2_SUPER_MAGIC ||
	    stat(path, &status) || !S_ISDIR(status.st_mode))
		return 0;
	return status.st_ino;
}

/* @path is a directory, or a path such as /proc/self/cgroup shows. */
uint64_t cgroup_id(const char *path)
{
	char *mounted = format(MOUNT_POINT "/%s", path);
	uint64_t id = directory_id(path) ?: directory_id(mounted);

	if (!id)
		errx(EXIT_USAGE, "\"%s\" is no cgroup v2 directory, here or under " MOUNT_POINT,
		     brief_escape(path));
	free(mounted);
	return id;
}
