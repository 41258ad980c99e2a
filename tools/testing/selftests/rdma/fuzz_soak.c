// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded requests to our own netlink and ioctl handlers, close enough to valid ones
 * to get past the first check. Any answer will do, if the kernel stays quiet and a
 * caller without rights changes nothing and sees no cgroup outside its namespace.
 */
#include <linux/genetlink.h>
#include <rdma/ib_user_counters.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "lib/cgroup.h"
#include "lib/counters.h"
#include "lib/genl.h"
#include "lib/harness.h"
#include "lib/soak.h"

#define REQUESTS	(soak_is_long() ? 25000 : 1000)
#define HANDLES		24
#define HIDDEN		"hidden-from-the-fuzzer"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 900

DUT_VARIANT(rxe);
DUT_VARIANT(mlx5_roce);

static struct fuzzer {
	struct dut dut;
	struct ibv_qp *qps[4];
	/* Their handles and, where the device has them, those of two flows and a WQ. */
	__u32 targets[8];
	struct mnl_socket *nldev;
	struct mnl_socket *genl;
	__u16 family;
	unsigned int accepted;
	bool saw_hidden;
} fuzzer;

static const char * const names[] = {
	"rdma_tx_bytes", "rdma_sends", "out_of_buffer", "packets", "bytes", "rxe0", "",
};

static __u32 any_number(void)
{
	static const __u32 edges[] = { 255, 8191, 8192, 65536, 0x7fffffff, 0x80000000, 0xffffffff };

	return pick(4) ? pick(pick(2) ? 4 : 48) : pick(2) ? PICK(edges) : random();
}

/* Mostly there, and mostly right. */
static void put_u32(struct nlmsghdr *nlh, unsigned int percent, __u16 type, __u32 value)
{
	if (pick(100) < percent)
		mnl_attr_put_u32(nlh, type, pick(16) ? value : any_number());
}

static void damage(void *start, size_t size)
{
	for (int i = pick(8) ? 0 : 1 + pick(3); i && size; i--)
		((__u8 *)start)[pick(size)] = any_number();
}

/* Answers are queued before send() or the previous recv() returns. */
static void send_and_drain(struct mnl_socket *socket, struct nlmsghdr *nlh)
{
	static long reply[65536 / sizeof(long)];
	int fd = mnl_socket_get_fd(socket);
	ssize_t size;

	damage(mnl_nlmsg_get_payload(nlh), mnl_nlmsg_get_payload_len(nlh));
	must(mnl_socket_sendto(socket, nlh, nlh->nlmsg_len) > 0);
	while ((size = recv(fd, reply, sizeof(reply), MSG_DONTWAIT)) > 0) {
		fuzzer.accepted += ((struct nlmsghdr *)reply)->nlmsg_type >= NLMSG_MIN_TYPE;
		fuzzer.saw_hidden |= !!memmem(reply, size, HIDDEN, strlen(HIDDEN));
	}
}

static void fuzz_nldev(void)
{
	static const int commands[] = {
		RDMA_NLDEV_CMD_STAT_GET, RDMA_NLDEV_CMD_STAT_SET, RDMA_NLDEV_CMD_STAT_DEL,
		RDMA_NLDEV_CMD_STAT_GET_STATUS,
	};
	struct nlmsghdr *nlh = nldev_begin(NULL, PICK(commands), pick(4) ? 0 : NLM_F_DUMP);

	put_u32(nlh, 97, RDMA_NLDEV_ATTR_DEV_INDEX, fuzzer.dut.index);
	put_u32(nlh, 90, RDMA_NLDEV_ATTR_PORT_INDEX, fuzzer.dut.port);
	put_u32(nlh, 85, RDMA_NLDEV_ATTR_STAT_RES,
		pick(6) ? RDMA_NLDEV_ATTR_RES_QP : RDMA_NLDEV_ATTR_RES_MR);
	put_u32(nlh, 70, RDMA_NLDEV_ATTR_STAT_MODE, pick(3));
	put_u32(nlh, 20, RDMA_NLDEV_ATTR_STAT_AUTO_MODE_MASK, pick(4));
	put_u32(nlh, 80, RDMA_NLDEV_ATTR_RES_LQPN, PICK(fuzzer.qps)->qp_num);
	put_u32(nlh, 50, RDMA_NLDEV_ATTR_STAT_COUNTER_ID, any_number());
	put_u32(nlh, 10, RDMA_NLDEV_ATTR_RES_MRN, any_number());
	if (!pick(8)) {
		struct nlattr *list = mnl_attr_nest_start(nlh, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);

		for (int i = pick(4); i; i--)
			put_u32(nlh, 100, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX, 30 + pick(9));
		mnl_attr_nest_end(nlh, list);
	}
	send_and_drain(fuzzer.nldev, nlh);
}

static void fuzz_genl(void)
{
	struct nlmsghdr *nlh = nldev_begin(NULL, 0, 0);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(nlh, GENL_HDRLEN);

	nlh->nlmsg_type = fuzzer.family;
	genl->cmd = pick(4) ? RDMASTAT_CMD_SNAPSHOT_GET : RDMASTAT_CMD_TRACK_SET;
	put_u32(nlh, 95, RDMASTAT_A_STAT_DEV_INDEX, fuzzer.dut.index);
	put_u32(nlh, 80, RDMASTAT_A_STAT_PORT, fuzzer.dut.port);

	if (genl->cmd == RDMASTAT_CMD_TRACK_SET) {
		put_u32(nlh, 95, RDMASTAT_A_STAT_TRACKING, !pick(4));
		if (pick(2))
			mnl_attr_put(nlh, RDMASTAT_A_STAT_NO_TRAFFIC, 0, "");
	} else {
		nlh->nlmsg_flags |= NLM_F_DUMP;
		put_u32(nlh, 40, RDMASTAT_A_STAT_SCOPE, pick(4));
		put_u32(nlh, 40, RDMASTAT_A_STAT_MAX_AGE, any_number());
		if (!pick(6))
			mnl_attr_put_u64(nlh, RDMASTAT_A_STAT_CGROUP_ID,
					 pick(2) ? any_number() : cgroup_id("/fuzz/" HIDDEN));
		for (int i = pick(3); i; i--)
			mnl_attr_put_strz(nlh, pick(8) ? RDMASTAT_A_STAT_NAMES :
							 RDMASTAT_A_STAT_DEV_NAME, PICK(names));
		if (pick(2))
			mnl_attr_put(nlh, RDMASTAT_A_STAT_VALUES_ONLY, 0, "");
	}
	send_and_drain(fuzzer.genl, nlh);
}

union call {
	struct ib_uverbs_ioctl_hdr header;
	char room[sizeof(struct ib_uverbs_ioctl_hdr) + 8 * sizeof(struct ib_uverbs_attr)];
};

/* A length of 0 makes it a handle. */
static void put_attr(union call *call, __u16 id, __u16 length, __u64 data)
{
	if (pick(32))
		call->header.attrs[call->header.num_attrs++] = (struct ib_uverbs_attr){
			.attr_id = id, .len = length, .data = pick(16) ? data : any_number(),
		};
}

static void put_points_method(union call *call)
{
	static struct ib_uverbs_counters_point points[64];
	static __u32 handles[64], answer;
	static __u64 values[64 * 64];
	__u16 method = call->header.method_id;

	for (int i = 0; i < 4; i++) {
		points[i] = (struct ib_uverbs_counters_point){ .index = any_number() };
		snprintf(points[i].name, sizeof(points[i].name), "%s", PICK(names));
		handles[i] = pick(HANDLES);
	}
	damage(points, 2 * sizeof(*points));

	if (method == UVERBS_METHOD_COUNTERS_IDENTIFY) {
		put_attr(call, UVERBS_ATTR_COUNTERS_OBJECT, 0, pick(HANDLES));
		put_attr(call, UVERBS_ATTR_COUNTERS_RESP_HANDLE, 4, (uintptr_t)&answer);
		return;
	}
	if (method == UVERBS_METHOD_COUNTERS_ATTACH || method == UVERBS_METHOD_COUNTERS_DETACH)
		put_attr(call, UVERBS_ATTR_COUNTERS_OBJECT, 0, pick(HANDLES));
	if (method != UVERBS_METHOD_COUNTERS_READ_MANY)
		put_attr(call, UVERBS_ATTR_COUNTERS_TARGET, 0, PICK(fuzzer.targets));
	if (method == UVERBS_METHOD_COUNTERS_DETACH)
		return;

	put_attr(call, UVERBS_ATTR_COUNTERS_ARRAY, 8,
		 method == UVERBS_METHOD_COUNTERS_READ_MANY ? (uintptr_t)handles :
							      (uintptr_t)points);
	put_attr(call, UVERBS_ATTR_COUNTERS_COUNT, 4, 1 + pick(2));
	if (method == UVERBS_METHOD_COUNTERS_LIST)
		put_attr(call, UVERBS_ATTR_COUNTERS_RESP_TOTAL, 4, (uintptr_t)&answer);
	if (method == UVERBS_METHOD_COUNTERS_READ_MANY) {
		put_attr(call, UVERBS_ATTR_COUNTERS_VALUES, 8, pick(8) ? (uintptr_t)values : 8);
		call->header.attrs[call->header.num_attrs++] = (struct ib_uverbs_attr){
			.attr_id = UVERBS_ATTR_COUNTERS_STRIDE, .len = 4, .data = pick(64),
		};
		put_attr(call, UVERBS_ATTR_COUNTERS_FLAGS, 4, pick(2));
	}
}

static void fuzz_ioctl(void)
{
	static const __u16 methods[] = {
		UVERBS_METHOD_COUNTERS_CREATE, UVERBS_METHOD_COUNTERS_DESTROY,
		UVERBS_METHOD_COUNTERS_READ, UVERBS_METHOD_COUNTERS_LIST,
		UVERBS_METHOD_COUNTERS_READ_MANY, UVERBS_METHOD_COUNTERS_DETACH,
		UVERBS_METHOD_COUNTERS_ATTACH, UVERBS_METHOD_COUNTERS_ATTACH,
		UVERBS_METHOD_COUNTERS_IDENTIFY,
	};
	static __u64 values[64];
	union call call = { .header = {
		.object_id = UVERBS_OBJECT_COUNTERS,
		.method_id = PICK(methods),
		.driver_id = fuzzer.dut.kind->model ? RDMA_DRIVER_MLX5 : RDMA_DRIVER_RXE,
	} };

	if (call.header.method_id > UVERBS_METHOD_COUNTERS_READ)
		put_points_method(&call);
	else
		put_attr(&call, UVERBS_ATTR_READ_COUNTERS_HANDLE, 0, pick(HANDLES));
	if (call.header.method_id == UVERBS_METHOD_COUNTERS_READ)
		put_attr(&call, UVERBS_ATTR_READ_COUNTERS_BUFF, pick(sizeof(values)),
			 (uintptr_t)values);

	call.header.length = sizeof(call.header) +
			     call.header.num_attrs * sizeof(*call.header.attrs);
	fuzzer.accepted += !ioctl(fuzzer.dut.context->cmd_fd, RDMA_VERBS_IOCTL, &call);
}

static void create_targets(struct dut *dut)
{
	for (int i = 0; i < ARRAY_SIZE(fuzzer.qps); i++)
		fuzzer.qps[i] = qp_create(dut, IBV_QPT_RC, i);
	for (int i = 0; i < ARRAY_SIZE(fuzzer.targets); i++)
		fuzzer.targets[i] = fuzzer.qps[i % ARRAY_SIZE(fuzzer.qps)]->handle;
	if (dut->kind != &dut_mlx5_roce)
		return;

	fuzzer.targets[0] = flow_create(dut, 1, NULL)->handle;
	fuzzer.targets[1] = flow_create(dut, 2, counters_create(dut))->handle;
	fuzzer.targets[2] = wq_create(dut)->handle;
}

static int send_requests(void *unprivileged)
{
	static void (* const kinds[])(void) = { fuzz_nldev, fuzz_genl, fuzz_ioctl };

	soak_seed(!!unprivileged);
	cgroup_enter("/fuzz/box");
	create_targets(&fuzzer.dut);
	if (unprivileged) {
		must(!unshare(CLONE_NEWCGROUP));
		become_nobody();
	}

	fuzzer.family = genl_begin(NULL, RDMASTAT_CMD_TRACK_SET)->nlmsg_type;
	fuzzer.nldev = mnl_socket_open(NETLINK_RDMA);
	fuzzer.genl = mnl_socket_open(NETLINK_GENERIC);
	for (int i = 0; i < REQUESTS; i++)
		PICK(kinds)();

	printf("# %d requests, %u answered\n", REQUESTS, fuzzer.accepted);
	must(fuzzer.accepted > REQUESTS / 10);
	must(!unprivileged || !fuzzer.saw_hidden);
	return 0;
}

/* A job that counts, made in a process of its own so that the fuzzer has its own context. */
static int run_hidden_job(void *unused)
{
	struct dut *dut = &fuzzer.dut;

	cgroup_enter("/fuzz/" HIDDEN);
	traffic_count(dut, qp_create(dut, IBV_QPT_RC, IBV_QPS_RTS), 1);
	return 0;
}

static void prepare(struct dut *dut)
{
	fuzzer.dut = *dut;
	must(!track(dut, true, NULL));
	must(!reap(spawn(run_hidden_job, NULL)));
}

TEST_F(on, as_root)
{
	prepare(DUT);
	EXPECT_EQ(0, reap(spawn(send_requests, NULL)));
	EXPECT_TRUE(eventually(!count_sets(DUT)));
	cgroup_remove("/fuzz");
}

TEST_F(on, as_nobody)
{
	struct nldev_reply before = {}, after = {};

	prepare(DUT);
	ASSERT_EQ(0, nldev_status(DUT, &before));
	EXPECT_EQ(0, reap(spawn(send_requests, DUT)));

	ASSERT_EQ(0, nldev_status(DUT, &after));
	EXPECT_EQ(0, memcmp(&before.top.values, &after.top.values, sizeof(before.top.values)));
	EXPECT_EQ(1, snap_scope(snapshot_take(DUT), RDMASTAT_SCOPE_PORT)->tracking);
	cgroup_remove("/fuzz");
}

TEST_HARNESS_MAIN
