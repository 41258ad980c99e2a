// SPDX-License-Identifier: GPL-2.0
/* The lines of a transcript. */
#include "transcript.h"

static char prefix[256];

void transcript_case(const struct dut *dut, const char *fmt, ...)
{
	int used = snprintf(prefix, sizeof(prefix), "%s/%u: ", dut->name, dut->port);
	va_list args;

	va_start(args, fmt);
	vsnprintf(prefix + used, sizeof(prefix) - used, fmt, args);
	va_end(args);
}

void transcript_line(const char *fmt, ...)
{
	va_list args;

	printf("%s: ", prefix);
	va_start(args, fmt);
	vprintf(fmt, args);
	va_end(args);
	putchar('\n');
}

void transcript_outcome(int err)
{
	transcript_line("%s", err ? strerrorname_np(abs(err)) : "succeeds");
}
