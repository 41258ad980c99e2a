// SPDX-License-Identifier: GPL-2.0
/* Choices that a seed repeats. */
#include "soak.h"

void soak_seed(unsigned int salt)
{
	srandom(strtoul(getenv("SEED") ?: "1", NULL, 0) * 1000 + salt);
}

bool soak_is_long(void)
{
	return *(getenv("LONG") ?: "");
}

unsigned int pick(unsigned int limit)
{
	return random() % limit;
}
