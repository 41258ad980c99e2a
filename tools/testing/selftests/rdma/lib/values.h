/* SPDX-License-Identifier: GPL-2.0 */
/* A list of named counters, as one interface reported them. */
#ifndef RDMA_SELFTESTS_VALUES_H
#define RDMA_SELFTESTS_VALUES_H

#include "util.h"

struct value {
	char name[48];
	__u64 value;
	/* From a status reply only: */
	__u32 index;
	bool optional;
	bool enabled;
};

struct values {
	unsigned int count;
	struct value at[64];
};

/* A name that comes twice is an error. */
struct value *value_add(struct values *values, const char *name);
/* NULL if there is no such name. */
const struct value *value_find(const struct values *values, const char *name);
__u64 value_of(const struct values *values, const char *name);

#endif
