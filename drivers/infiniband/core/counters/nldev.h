/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the "rdma statistic" front end share. */
#ifndef _RDMA_COUNTERS_NLDEV_H
#define _RDMA_COUNTERS_NLDEV_H

#include "engine.h"

/**
 * struct stat_request - a request, or one round of a dump
 * @skb: the request
 * @extack: for its errors
 * @device: the device that it names, with a reference
 * @port: the port that it names, or NULL
 * @reply: the message being built
 * @missing: the error of a source whose fields the reply leaves out
 * @tb: the request's attributes
 */
struct stat_request {
	struct sk_buff *skb;
	struct netlink_ext_ack *extack;
	struct ib_device *device;
	struct rdma_stat_port *port;
	struct sk_buff *reply;
	int missing;
	struct nlattr *tb[RDMA_NLDEV_ATTR_MAX];
};

/**
 * struct stat_dump - where a dump goes on
 * @since: when it began, or 0 before its first round
 * @id: the first set or MR that has not been sent completely
 * @qp: the first QP of that set that has not been sent
 * @continued: that set's values have been sent
 * @done: all has been sent
 * @missing: as in &struct stat_request, for all rounds
 */
struct stat_dump {
	ktime_t since;
	unsigned long id;
	unsigned long qp;
	bool continued;
	bool done;
	int missing;
};

int stat_nl_require(struct stat_request *req, int attr, const char *what);
void stat_nl_request_view(struct rdma_stat_port *port, struct rdma_stat_set *set, ktime_t since);
int stat_nl_put_view(struct stat_request *req, struct rdma_stat_port *port,
		     struct rdma_stat_set *set, ktime_t since);

int stat_nl_get_mode(struct stat_request *req);
int stat_nl_set_mode(struct stat_request *req);
int stat_nl_unbind(struct stat_request *req);
int stat_nl_get_set(struct stat_request *req);
int stat_nl_dump_sets(struct stat_request *req, struct stat_dump *dump);

int stat_nl_get_mr(struct stat_request *req);
int stat_nl_dump_mrs(struct stat_request *req, struct stat_dump *dump);

#endif /* _RDMA_COUNTERS_NLDEV_H */
