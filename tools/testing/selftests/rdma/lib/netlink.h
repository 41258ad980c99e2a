/* SPDX-License-Identifier: GPL-2.0 */
/* One netlink request and all its replies, on a socket of its own. */
#ifndef RDMA_SELFTESTS_NETLINK_H
#define RDMA_SELFTESTS_NETLINK_H

#include <libmnl/libmnl.h>

#include "util.h"

/* Reads @size bytes at a time. A dump that does not end fails with ELOOP. */
int netlink_exchange(int bus, size_t size, const struct nlmsghdr *request, mnl_cb_t parse,
		     void *data);
/* The explanation that came with the thread's last error, or "". */
const char *nldev_extack(void);

/* The first attribute of a type in a nest, or in a message after @skip bytes, or NULL. */
const struct nlattr *nested(const struct nlattr *nest, unsigned int type);
const struct nlattr *in_message(const struct nlmsghdr *nlh, size_t skip, unsigned int type);

#endif
