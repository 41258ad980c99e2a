// SPDX-License-Identifier: GPL-2.0
/* Sending a netlink request, and finding attributes in its replies. */
#include "netlink.h"

/* More than any test's dump needs. One that goes on fails with ELOOP. */
#define MAX_READS	20000

static __thread char extack[256];

const char *nldev_extack(void)
{
	return extack;
}

static const struct nlattr *find_attr(const void *start, size_t size, unsigned int type)
{
	const struct nlattr *attr;

	mnl_attr_for_each_payload((void *)start, size)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

const struct nlattr *nested(const struct nlattr *nest, unsigned int type)
{
	return find_attr(mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest), type);
}

const struct nlattr *in_message(const struct nlmsghdr *nlh, size_t skip, unsigned int type)
{
	return find_attr(mnl_nlmsg_get_payload_offset(nlh, skip),
			 mnl_nlmsg_get_payload_len(nlh) - skip, type);
}

/* An acknowledgment and the end of a dump both start with the error. */
static int parse_end(const struct nlmsghdr *nlh, void *data)
{
	size_t skip = nlh->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	const struct nlattr *text;

	if (mnl_nlmsg_get_payload_len(nlh) < skip)
		return MNL_CB_STOP;
	text = in_message(nlh, skip, NLMSGERR_ATTR_MSG);
	if (text)
		snprintf(extack, sizeof(extack), "%s", mnl_attr_get_str(text));
	errno = -*(int *)mnl_nlmsg_get_payload(nlh);
	return errno ? MNL_CB_ERROR : MNL_CB_STOP;
}

int netlink_exchange(int bus, size_t size, const struct nlmsghdr *request, mnl_cb_t parse,
		     void *data)
{
	mnl_cb_t control[] = { [NLMSG_ERROR] = parse_end, [NLMSG_DONE] = parse_end };
	struct mnl_socket *socket = mnl_socket_open(bus);
	int on = 1, ret = MNL_CB_OK;
	void *buffer = malloc(size);

	must(buffer);
	if (!socket) {
		free(buffer);
		return -errno;
	}
	must(!mnl_socket_setsockopt(socket, NETLINK_CAP_ACK, &on, sizeof(on)));
	must(!mnl_socket_setsockopt(socket, NETLINK_EXT_ACK, &on, sizeof(on)));
	if (mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		ret = MNL_CB_ERROR;
	extack[0] = '\0';
	for (int reads = 0; ret == MNL_CB_OK && reads < MAX_READS; reads++) {
		ssize_t got = mnl_socket_recvfrom(socket, buffer, size);

		ret = got < 0 ? MNL_CB_ERROR : mnl_cb_run2(buffer, got, 0, 0, parse, data,
							   control, ARRAY_SIZE(control));
	}
	ret = ret == MNL_CB_OK ? -ELOOP : ret == MNL_CB_ERROR ? -errno : 0;
	mnl_socket_close(socket);
	free(buffer);
	return ret;
}
