/* SPDX-License-Identifier: GPL-2.0 */
/* What the netlink half of the library shares. Inside it, errors are negative errnos. */
#ifndef RDMASTAT_NETLINK_H
#define RDMASTAT_NETLINK_H

#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <rdmastat_snapshot.h>
#include <stdlib.h>
#include <string.h>

#define REQUEST_SIZE	32768
#define REPLY_SIZE	65536

struct rdmastat {
	struct mnl_socket *socket;	/* NULL after a failure, until the next request */
	uint16_t family;
	struct dictionary *dictionary;	/* of the last snapshot with names, or NULL */
	void *filter;			/* the attributes of a request for a snapshot */
	size_t filter_size;
	char explanation[256];
	uint32_t request[REQUEST_SIZE / 4];
	uint32_t reply[REPLY_SIZE / 4];
};

typedef int (*reply_fn)(const struct nlmsghdr *message, void *context);

struct nlmsghdr *request_begin(struct rdmastat *rs, uint8_t command, uint16_t flags);
int request_send(struct rdmastat *rs, reply_fn handle, void *context);

/* Note the last attribute of each type up to @max. Absent numbers read as 0. */
void attrs_of_message(const struct nlmsghdr *message, const struct nlattr **attrs, int max);
void attrs_of_nest(const struct nlattr *nest, const struct nlattr **attrs, int max);
uint64_t attr_number(const struct nlattr *attr);
const char *attr_string(const struct nlattr *attr);

/* The messages of one layout differ in values alone. Sources are in order of counters. */
struct layout {
	uint64_t generation;
	uint64_t id;
	uint32_t port;
	size_t num_sources;
	struct layout_source {
		const char *name;
		size_t num_counters;
	} *sources;
	size_t num_counters;
	struct rdmastat_counter *counters;
	struct nlmsghdr *message;	/* holds the names */
};

struct dictionary *dictionary_create(void);
struct dictionary *dictionary_get(struct dictionary *dictionary);
void dictionary_put(struct dictionary *dictionary);
const struct layout *dictionary_find(struct dictionary *dictionary, const struct layout *key);
const struct layout *dictionary_learn(struct dictionary *dictionary, const struct layout *key,
				      const struct nlmsghdr *message);

#endif
