// SPDX-License-Identifier: GPL-2.0
/* The commands. */
#include "cmd.h"

/* The first is the default. */
static const struct command commands[] = {
	{ "show", show_command, "acmsx", .repeats = true },
	{ "jobs", jobs_command, "acdgmstx", .repeats = true },
	{ "top", top_command, "dgms", .repeats = true },
	{ "track", track_command, "n", .switches = true },
	{ "list", list_command, "c" },
	{ "metrics", metrics_command, "cdgmo" },
	{}
};

int main(int argc, char **argv)
{
	int status = parse_arguments(argc, argv, commands)->run();

	flush_output();
	return status;
}
