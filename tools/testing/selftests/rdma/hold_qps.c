// SPDX-License-Identifier: GPL-2.0
/* Create QPs, print their numbers on one line, and keep them until killed. */
#include "lib/verbs.h"

static const char * const types[] = {
	[IBV_QPT_RC] = "rc", [IBV_QPT_UC] = "uc", [IBV_QPT_UD] = "ud",
	[IBV_QPT_RAW_PACKET] = "raw",
};

static const char * const states[] = {
	[IBV_QPS_RESET] = "reset", [IBV_QPS_INIT] = "init", [IBV_QPS_RTR] = "rtr",
	[IBV_QPS_RTS] = "rts",
};

static void __noreturn misused(void)
{
	die("usage: hold_qps [-n COUNT] [-t rc|uc|ud|raw] [-s reset|init|rtr|rts] DEV[/PORT]");
}

static int lookup(const char * const *names, int count, const char *name)
{
	while (count--)
		if (names[count] && !strcmp(names[count], name))
			return count;
	misused();
}

int main(int argc, char **argv)
{
	int count = 1, type = IBV_QPT_RC, state = IBV_QPS_RTS, option;
	struct dut dut;

	while ((option = getopt(argc, argv, "n:t:s:")) != -1) {
		if (option == 'n')
			count = atoi(optarg);
		else if (option == 't')
			type = lookup(types, ARRAY_SIZE(types), optarg);
		else if (option == 's')
			state = lookup(states, ARRAY_SIZE(states), optarg);
		else
			misused();
	}
	if (optind != argc - 1 || count < 1)
		misused();

	dut_attach(&dut, argv[optind]);
	while (count--)
		printf("%u%c", qp_create(&dut, type, state)->qp_num, count ? ' ' : '\n');
	fflush(stdout);
	return pause();
}
