// SPDX-License-Identifier: GPL-2.0
/* Replacing a file so that its readers see the old contents or the new, never a part. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd.h"

static char *temporary;

static void remove_temporary(void)
{
	if (temporary)
		unlink(temporary);
}

/* The new file takes the old one's mode, or else that of any new file. */
static mode_t mode_for(const char *path)
{
	mode_t mask = umask(0);
	struct stat old;

	umask(mask);
	if (lstat(path, &old))
		return 0666 & ~mask;
	if (!S_ISREG(old.st_mode))
		errx(EXIT_FAILURE, "cannot replace %s: it is no regular file", brief_escape(path));
	return old.st_mode & 0777;
}

/* @print writes the new contents to the standard output. */
void replace_file(const char *path, void (*print)(void))
{
	/* node_exporter reads only the names that end in .prom. */
	char *name = format("%s.XXXXXX", path);
	mode_t mode = mode_for(path);
	sigset_t all, before;
	int fd;

	/* No signal leaves the temporary file behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	atexit(remove_temporary);
	fd = mkstemp(name);
	if (fd >= 0)
		temporary = name;
	if (fd < 0 || fchmod(fd, mode) || dup2(fd, STDOUT_FILENO) < 0)
		err(EXIT_FAILURE, "cannot write %s", brief_escape(path));

	print();
	if (fflush(stdout) || ferror(stdout) || fsync(fd) || rename(name, path))
		err(EXIT_FAILURE, "cannot write %s", brief_escape(path));
	temporary = NULL;
	free(name);
	sigprocmask(SIG_SETMASK, &before, NULL);
}
