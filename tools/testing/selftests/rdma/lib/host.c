// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a whole host: one snapshot, or the least that stock needs for the same values.
 *
 * There the files of counters/ stay open and take one pread() each. hw_counters/
 * costs fewest commands over netlink, where the requests for 32 ports go in one call
 * and their replies come in another. The values are picked out of those, but no name
 * is looked at.
 */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <rdmastat_snapshot.h>

#include "bench.h"
#include "host.h"
#include "nldev.h"

#define BATCH 32

void host_add(struct host *host, const char *name)
{
	unsigned int i = host->num_devices++;

	must(i < HOST_MAX_PORTS);
	snprintf(host->devices[i].name, sizeof(host->devices[i].name), "%s", name);
	host->devices[i].index = nldev_device_index(name);
}

static void open_files(struct host *host, const char *device)
{
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "/sys/class/infiniband/%s/ports/1/counters/*", device);
	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		must(host->num_files < ARRAY_SIZE(host->files));
		host->files[host->num_files++] = open(found.gl_pathv[i], O_RDONLY);
	}
	globfree(&found);
}

static void pick_values(const struct nlmsghdr *reply)
{
	const struct nlattr *list = in_message(reply, 0, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS), *entry;

	must(reply->nlmsg_type != NLMSG_ERROR);
	mnl_attr_for_each_nested(entry, list)
		mnl_attr_get_u64(nested(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE));
}

static void query_ports(struct host *host, unsigned int first, unsigned int count)
{
	static __u32 requests[BATCH * 8], replies[BATCH][1024];
	struct mmsghdr messages[BATCH];
	struct iovec vectors[BATCH];
	size_t size = 0;

	for (unsigned int i = 0; i < count; i++) {
		struct nlmsghdr *request = mnl_nlmsg_put_header((char *)requests + size);
		__u32 index = host->devices[first + i].index;

		request->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_STAT_GET);
		request->nlmsg_flags = NLM_F_REQUEST;
		mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, index);
		mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, 1);
		size += request->nlmsg_len;
		vectors[i] = (struct iovec){ replies[i], sizeof(replies[i]) };
		messages[i] = (struct mmsghdr){ { .msg_iov = &vectors[i], .msg_iovlen = 1 } };
	}
	must(send(host->socket, requests, size, 0) == size);
	must(recvmmsg(host->socket, messages, count, 0, NULL) == count);
	for (unsigned int i = 0; i < count; i++)
		pick_values((struct nlmsghdr *)replies[i]);
}

static int read_on_stock(struct host *host)
{
	char text[32];

	if (!host->socket) {
		host->socket = socket(AF_NETLINK, SOCK_RAW, NETLINK_RDMA);
		for (unsigned int i = 0; i < host->num_devices; i++)
			open_files(host, host->devices[i].name);
	}
	for (unsigned int i = 0; i < host->num_files; i++)
		must(pread(host->files[i], text, sizeof(text), 0) > 0);
	for (unsigned int i = 0; i < host->num_devices; i += BATCH)
		query_ports(host, i, host->num_devices - i < BATCH ? host->num_devices - i : BATCH);
	return 0;
}

int host_read(void *arg)
{
	struct rdmastat_snapshot *snapshot;
	struct host *host = arg;

	if (bench_on_stock())
		return read_on_stock(host);

	host->rs = host->rs ?: rdmastat_open();
	must(host->rs);
	snapshot = rdmastat_take_snapshot(host->rs);
	must(snapshot && snapshot->num_records >= host->num_devices);
	rdmastat_free_snapshot(snapshot);
	return 0;
}

void host_limit_to_ports(struct host *host, bool limit)
{
	struct rdmastat_filter filter = { .scopes = limit << RDMASTAT_SCOPE_PORT };

	must(bench_on_stock() || !rdmastat_set_filter(host->rs, &filter));
}

void host_forget(struct host *host)
{
	while (host->num_files)
		close(host->files[--host->num_files]);
	if (host->socket)
		close(host->socket);
	host->socket = 0;
	rdmastat_close(host->rs);
	host->rs = NULL;
}
