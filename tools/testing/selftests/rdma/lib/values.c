// SPDX-License-Identifier: GPL-2.0
/* A list of named counters. */
#include "values.h"

struct value *value_add(struct values *values, const char *name)
{
	struct value *value = &values->at[values->count];

	if (value_find(values, name))
		die("%s is reported twice", name);
	must(values->count < ARRAY_SIZE(values->at));
	must(strlen(name) < sizeof(value->name));
	values->count++;
	memset(value, 0, sizeof(*value));
	memcpy(value->name, name, strlen(name));
	return value;
}

const struct value *value_find(const struct values *values, const char *name)
{
	for (unsigned int i = 0; i < values->count; i++)
		if (!strcmp(values->at[i].name, name))
			return &values->at[i];
	return NULL;
}

__u64 value_of(const struct values *values, const char *name)
{
	const struct value *value = value_find(values, name);

	if (!value)
		die("%s is not reported", name);
	return value->value;
}
