/* SPDX-License-Identifier: GPL-2.0 */
/* What the programs *_soak share. They need the debug kernel. */
#ifndef RDMA_SELFTESTS_SOAK_H
#define RDMA_SELFTESTS_SOAK_H

#include "util.h"

/* Seed the process's choices from $SEED and @salt. */
void soak_seed(unsigned int salt);
/* Whether this is "make soak", and not the short form in "make test". */
bool soak_is_long(void);
/* A number below @limit. */
unsigned int pick(unsigned int limit);

#define PICK(array) ({				\
	typeof(array) *all = &(array);		\
						\
	(*all)[pick(ARRAY_SIZE(*all))];		\
})

#endif
