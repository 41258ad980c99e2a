// SPDX-License-Identifier: GPL-2.0
/*
 * A user of the mock. Files are found in sysfs, which need not be mounted, and
 * requests go through a netlink socket. So the engine exports nothing for its tests.
 */
#include <linux/kthread.h>
#include <linux/sched/signal.h>
#include <net/netlink.h>
#include <rdma/ib_sysfs.h>

#include "../engine.h"
#include "user.h"

#define NAME_SIZE 32

/* The attribute lasts as long as the device. */
static struct attribute *find_file(struct mock *mock, int port, const char *dir, const char *name)
{
	struct kernfs_node *node = sysfs_get(mock->ib.dev.kobj.sd);
	struct attribute *attr;
	char number[12];
	const char *const path[] = { "ports", number, dir, name };

	snprintf(number, sizeof(number), "%d", port);
	for (int i = port == USER_DEVICE ? 2 : 0; node && i < ARRAY_SIZE(path); i++) {
		struct kernfs_node *parent = node;

		node = sysfs_get_dirent(parent, path[i]);
		sysfs_put(parent);
	}
	attr = node ? node->priv : NULL;
	sysfs_put(node);
	return attr;
}

static struct device_attribute *of_device(struct attribute *attr)
{
	return container_of(attr, struct device_attribute, attr);
}

static struct ib_port_attribute *of_port(struct attribute *attr)
{
	return container_of(attr, struct ib_port_attribute, attr);
}

s64 user_read(struct mock *mock, int port, const char *dir, const char *name)
{
	struct attribute *attr = find_file(mock, port, dir, name);
	ssize_t ret;
	s64 value;

	/* sysfs_emit() wants a page. */
	char *page __free(kfree) = kzalloc(PAGE_SIZE, GFP_KERNEL);

	if (!attr || !page)
		return attr ? -ENOMEM : -ENOENT;

	if (port == USER_DEVICE)
		ret = of_device(attr)->show(&mock->ib.dev, of_device(attr), page);
	else
		ret = of_port(attr)->show(&mock->ib, port, of_port(attr), page);
	return ret < 0 ? ret : kstrtos64(page, 10, &value) ?: value;
}

void user_lifespan(struct mock *mock, int port, unsigned int ms)
{
	struct attribute *attr = find_file(mock, port, "hw_counters", "lifespan");
	char text[12];
	ssize_t ret, len = snprintf(text, sizeof(text), "%u", ms);

	KUNIT_ASSERT_NOT_NULL(mock->test, attr);
	if (port == USER_DEVICE)
		ret = of_device(attr)->store(&mock->ib.dev, of_device(attr), text, len);
	else
		ret = of_port(attr)->store(&mock->ib, port, of_port(attr), text, len);
	KUNIT_ASSERT_EQ(mock->test, ret, len);
}

static const char *field_name(char name[NAME_SIZE], struct mock_bank *bank, enum mock_field field)
{
	snprintf(name, NAME_SIZE, "%s%s", bank->prefix, mock_fields[field].name);
	return name;
}

s64 user_file(struct mock_bank *bank, enum mock_field field)
{
	char name[NAME_SIZE];

	return user_read(bank->mock, bank->port ?: USER_DEVICE, "hw_counters",
			 field_name(name, bank, field));
}

/* Requests are far too small for the attributes not to fit. */
static struct sk_buff *request(struct mock *mock, int cmd, u32 port)
{
	struct sk_buff *msg = nlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(mock->test, msg);
	nlmsg_put(msg, 0, 1, RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, cmd), 0, NLM_F_REQUEST | NLM_F_ACK);
	nla_put_u32(msg, RDMA_NLDEV_ATTR_DEV_INDEX, mock->ib.index);
	nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, port);
	return msg;
}

static void put_set(struct sk_buff *msg, u32 set)
{
	nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_QP);
	if (set != USER_NO_SET)
		nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, set);
}

static s64 listed_value(const struct nlmsghdr *reply, const char *name)
{
	struct nlattr *list = nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	struct nlattr *entry;
	int rem;

	if (!list)
		return -ENODATA;

	nla_for_each_nested(entry, list, rem) {
		struct nlattr *key, *value;

		key = nla_find_nested(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME);
		value = nla_find_nested(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE);
		if (key && value && !nla_strcmp(key, name))
			return nla_get_u64(value);
	}
	return -ENODATA;
}

/* A reply that lists the counter @name outweighs an error after it. */
static s64 receive(struct socket *sock, struct nlmsghdr *head, const char *name)
{
	struct kvec vec = { head, NLMSG_DEFAULT_SIZE };
	s64 value = name ? -ENODATA : 0;
	int ret;

	for (;;) {
		ret = kernel_recvmsg(sock, &(struct msghdr){}, &vec, 1, vec.iov_len, MSG_DONTWAIT);
		if (ret < 0)
			return ret;
		if (head->nlmsg_type == NLMSG_ERROR)
			break;
		if (name)
			value = listed_value(head, name);
	}
	ret = ((struct nlmsgerr *)nlmsg_data(head))->error;
	return name && value >= 0 ? value : ret ?: value;
}

/* Send @msg, receive into its buffer, and free it. */
static s64 exchange(struct sk_buff *msg, const char *name)
{
	struct sockaddr_nl kernel = { .nl_family = AF_NETLINK };
	struct msghdr to = { .msg_name = &kernel, .msg_namelen = sizeof(kernel) };
	struct kvec vec = { msg->data, msg->len };
	struct socket *sock;
	s64 ret;

	nlmsg_end(msg, nlmsg_hdr(msg));
	ret = sock_create_kern(&init_net, AF_NETLINK, SOCK_RAW, NETLINK_RDMA, &sock);
	if (!ret) {
		ret = kernel_sendmsg(sock, &to, &vec, 1, vec.iov_len);
		if (ret >= 0)
			ret = receive(sock, nlmsg_hdr(msg), name);
		sock_release(sock);
	}
	nlmsg_free(msg);
	return ret;
}

s64 user_stat(struct mock *mock, u32 port, u32 set, const char *name)
{
	struct sk_buff *msg = request(mock, RDMA_NLDEV_CMD_STAT_GET, port);

	if (set != USER_NO_SET)
		put_set(msg, set);
	return exchange(msg, name);
}

s64 user_set(struct mock_bank *bank, u32 set, enum mock_field field)
{
	char name[NAME_SIZE];

	return user_stat(bank->mock, bank->port, set, field_name(name, bank, field));
}

static int change_binding(struct mock_qp *qp, int cmd, u32 port, u32 set)
{
	struct sk_buff *msg = request(to_mock(qp->ib.device), cmd, port);

	put_set(msg, set);
	nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_MANUAL);
	nla_put_u32(msg, RDMA_NLDEV_ATTR_RES_LQPN, qp->ib.qp_num);
	return exchange(msg, NULL);
}

int user_bind(struct mock_qp *qp, u32 port, u32 set)
{
	return change_binding(qp, RDMA_NLDEV_CMD_STAT_SET, port, set);
}

int user_unbind(struct mock_qp *qp, u32 set)
{
	return change_binding(qp, RDMA_NLDEV_CMD_STAT_DEL, qp->ib.port, set);
}

static void put_auto(struct sk_buff *msg, u32 mask)
{
	put_set(msg, USER_NO_SET);
	nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_MODE, RDMA_COUNTER_MODE_AUTO);
	nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, mask);
}

int user_auto(struct mock *mock, u32 port, u32 mask)
{
	struct sk_buff *msg = request(mock, RDMA_NLDEV_CMD_STAT_SET, port);

	put_auto(msg, mask);
	return exchange(msg, NULL);
}

/* Enable these counters and no others. With an @auto_mask, the request also sets that. */
int user_optional(struct mock *mock, u32 port, unsigned long indexes, u32 auto_mask)
{
	struct sk_buff *msg = request(mock, RDMA_NLDEV_CMD_STAT_SET, port);
	struct nlattr *list = nla_nest_start(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	unsigned int index;

	for_each_set_bit(index, &indexes, BITS_PER_LONG)
		nla_put_u32(msg, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, index);
	nla_nest_end(msg, list);
	if (auto_mask)
		put_auto(msg, auto_mask);
	return exchange(msg, NULL);
}

u32 user_set_of(struct mock_qp *qp)
{
	return qp->ib.stats.set ? qp->ib.stats.set->id : USER_NO_SET;
}

struct mock_qp *user_qp_in_new_set(struct mock *mock, u32 port)
{
	struct mock_qp *qp = mock_qp_on(mock, port, false);

	KUNIT_ASSERT_EQ(mock->test, user_bind(qp, port, USER_NO_SET), 0);
	return qp;
}

static int reader_run(void *data)
{
	struct user_reader *reader = data;

	allow_signal(SIGKILL);
	reader->result = user_file(reader->bank, reader->field);
	complete_all(&reader->done);
	return 0;
}

static void reader_stop(void *data)
{
	struct user_reader *reader = data;

	mock_release(reader->bank->mock);
	kthread_stop_put(reader->task);
}

struct user_reader *user_reader_start(struct mock_bank *bank, enum mock_field field)
{
	struct kunit *test = bank->mock->test;
	struct user_reader *reader = kunit_kzalloc(test, sizeof(*reader), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, reader);
	reader->bank = bank;
	reader->field = field;
	init_completion(&reader->done);

	reader->task = kthread_create(reader_run, reader, "mock_reader");
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, reader->task);
	get_task_struct(reader->task);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, reader_stop, reader), 0);
	wake_up_process(reader->task);
	return reader;
}

s64 user_reader_result(struct user_reader *reader)
{
	KUNIT_ASSERT_NE(reader->bank->mock->test,
			wait_for_completion_timeout(&reader->done, 20 * HZ), 0);
	return reader->result;
}
