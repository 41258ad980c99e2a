// SPDX-License-Identifier: GPL-2.0
/*
 * The connection: one generic netlink socket, and one request at a time on it.
 *
 * Every reply is read to its end, or else the socket is closed, so whatever
 * arrives belongs to the current request.
 */
#include <stdio.h>

#include "netlink.h"

static void index_attrs(const void *start, const void *end, const struct nlattr **attrs, int max)
{
	const struct nlattr *attr;
	size_t size = end - start;

	for (int type = 0; type <= max; type++)
		attrs[type] = NULL;
	mnl_attr_for_each_payload(start, size) {
		if (mnl_attr_get_type(attr) <= max)
			attrs[mnl_attr_get_type(attr)] = attr;
	}
}

void attrs_of_message(const struct nlmsghdr *message, const struct nlattr **attrs, int max)
{
	index_attrs(mnl_nlmsg_get_payload_offset(message, GENL_HDRLEN),
		    mnl_nlmsg_get_payload_tail(message), attrs, max);
}

void attrs_of_nest(const struct nlattr *nest, const struct nlattr **attrs, int max)
{
	const void *start = mnl_attr_get_payload(nest);

	index_attrs(start, start + mnl_attr_get_payload_len(nest), attrs, max);
}

uint64_t attr_number(const struct nlattr *attr)
{
	switch (attr ? mnl_attr_get_payload_len(attr) : 0) {
	case sizeof(uint16_t):
		return mnl_attr_get_u16(attr);
	case sizeof(uint32_t):
		return mnl_attr_get_u32(attr);
	case sizeof(uint64_t):
		return mnl_attr_get_u64(attr);
	}
	return 0;
}

const char *attr_string(const struct nlattr *attr)
{
	return attr && !mnl_attr_validate(attr, MNL_TYPE_NUL_STRING) ? mnl_attr_get_str(attr) : "";
}

/* NLMSG_ERROR and NLMSG_DONE both start with a negated errno, and may end with a reason. */
static int verdict(struct rdmastat *rs, const struct nlmsghdr *message)
{
	size_t skip = message->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	const struct nlattr *attrs[NLMSGERR_ATTR_MSG + 1];

	if (message->nlmsg_flags & NLM_F_ACK_TLVS) {
		index_attrs(mnl_nlmsg_get_payload_offset(message, skip),
			    mnl_nlmsg_get_payload_tail(message), attrs, NLMSGERR_ATTR_MSG);
		snprintf(rs->explanation, sizeof(rs->explanation), "%s",
			 attr_string(attrs[NLMSGERR_ATTR_MSG]));
	}
	return *(int *)mnl_nlmsg_get_payload(message);
}

static int hang_up(struct rdmastat *rs, int err)
{
	if (rs->socket)
		mnl_socket_close(rs->socket);
	rs->socket = NULL;
	return err;
}

static int exchange(struct rdmastat *rs, const struct nlmsghdr *request, reply_fn handle,
		    void *context)
{
	int err = 0;

	rs->explanation[0] = '\0';
	if (mnl_socket_sendto(rs->socket, request, request->nlmsg_len) < 0)
		return -errno;

	for (;;) {
		int size = mnl_socket_recvfrom(rs->socket, rs->reply, sizeof(rs->reply));
		const struct nlmsghdr *message = (void *)rs->reply;

		if (size < 0 && errno == EINTR)
			continue;
		if (size < 0)
			return hang_up(rs, -errno);

		for (; mnl_nlmsg_ok(message, size); message = mnl_nlmsg_next(message, &size)) {
			if (message->nlmsg_type < NLMSG_MIN_TYPE)
				return verdict(rs, message) ?: err;
			err = err ?: handle(message, context);
			if (!(message->nlmsg_flags & NLM_F_MULTI))
				return err;
		}
	}
}

static struct nlmsghdr *put_headers(void *buffer, uint8_t command, uint16_t flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_flags = NLM_F_REQUEST | flags;
	header->cmd = command;
	header->version = RDMASTAT_FAMILY_VERSION;
	return request;
}

static int note_family(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *attrs[CTRL_ATTR_FAMILY_ID + 1];
	struct rdmastat *rs = context;

	attrs_of_message(message, attrs, CTRL_ATTR_FAMILY_ID);
	rs->family = attr_number(attrs[CTRL_ATTR_FAMILY_ID]);
	return 0;
}

static int find_family(struct rdmastat *rs)
{
	uint32_t buffer[16] = {};
	struct nlmsghdr *request = put_headers(buffer, CTRL_CMD_GETFAMILY, 0);
	int err;

	request->nlmsg_type = GENL_ID_CTRL;
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, RDMASTAT_FAMILY_NAME);
	err = exchange(rs, request, note_family, rs);
	return err ? hang_up(rs, err == -ENOENT ? -EPROTONOSUPPORT : err) : 0;
}

static int dial(struct rdmastat *rs)
{
	int on = 1;

	rs->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	if (!rs->socket ||
	    mnl_socket_setsockopt(rs->socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(rs->socket, NETLINK_CAP_ACK, &on, sizeof(on)))
		return hang_up(rs, -errno);
	return find_family(rs);
}

struct nlmsghdr *request_begin(struct rdmastat *rs, uint8_t command, uint16_t flags)
{
	return put_headers(rs->request, command, flags);
}

/* Calls @handle for each message of the reply, until it fails. */
int request_send(struct rdmastat *rs, reply_fn handle, void *context)
{
	struct nlmsghdr *request = (void *)rs->request;
	int err = rs->socket ? 0 : dial(rs);

	if (err)
		return err;
	request->nlmsg_type = rs->family;
	err = exchange(rs, request, handle, context);
	if (err != -ENOENT || rs->explanation[0])
		return err;

	/* The family gets a new number when ib_core is reloaded. */
	err = find_family(rs);
	if (err || rs->family == request->nlmsg_type)
		return err ?: -ENOENT;
	return request_send(rs, handle, context);
}

struct rdmastat *rdmastat_open(void)
{
	struct rdmastat *rs = calloc(1, sizeof(*rs));
	int err = rs ? dial(rs) : -ENOMEM;

	if (!err)
		return rs;
	free(rs);
	errno = -err;
	return NULL;
}

void rdmastat_close(struct rdmastat *rs)
{
	if (!rs)
		return;
	hang_up(rs, 0);
	dictionary_put(rs->dictionary);
	free(rs->filter);
	free(rs);
}

const char *rdmastat_explanation(const struct rdmastat *rs)
{
	return rs->explanation;
}
