// SPDX-License-Identifier: GPL-2.0
/*
 * Fail each allocation and each firmware command of each operation in turn.
 *
 * Whatever the operation then returns, it must work when it is tried again, the port
 * must have counted every event, and the model must hold nothing new afterwards.
 * Only if the firmware has refused to free something may the model keep that.
 *
 * The short form tries a seeded few of each, further and further apart.
 */
#include <fcntl.h>

#include "lib/cgroup.h"
#include "lib/counters.h"
#include "lib/genl.h"
#include "lib/harness.h"
#include "lib/soak.h"

/* Turning tracking on takes hundreds of allocations on mlx5. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 900

DUT_VARIANT(rxe);
DUT_VARIANT(mlx5_roce);
DUT_VARIANT(mlx4_roce);

struct scene {
	struct dut *dut;
	struct ibv_qp *qp;
	struct ibv_flow *flow;
	struct ibv_counters *counters;
	struct nlmsghdr *request;
	__u32 set;
	__u32 object;
	__u64 events;
	char objects[2048];
};

/**
 * struct operation - something that users ask for
 * @state: the state of the QP that it finds
 * @prepare: whatever else it needs, or NULL
 * @run: the operation
 * @undo: take back what @run may have done although it failed, or NULL
 * @deletes_rules: so its allocations are those of commands that free something
 */
struct operation {
	enum ibv_qp_state state;
	void (*prepare)(struct scene *scene);
	int (*run)(struct scene *scene);
	void (*undo)(struct scene *scene);
	bool deletes_rules;
};

static int bind_new(struct scene *scene)
{
	return nldev_bind_new(scene->dut, scene->qp->qp_num, &scene->set);
}

static void in_set(struct scene *scene)
{
	must(!bind_new(scene));
}

static void in_set_and_running(struct scene *scene)
{
	in_set(scene);
	qp_move(scene->dut, scene->qp, IBV_QPS_RTS);
}

static int unbind(struct scene *scene)
{
	return nldev_unbind(scene->dut, scene->qp->qp_num, scene->set);
}

static void out_of_set(struct scene *scene)
{
	struct nldev_reply sets = {};

	must(!nldev_sets(scene->dut, &sets));
	if (sets.count) {
		scene->set = sets.entries->id;
		must(!unbind(scene));
	}
}

static void back_in_set(struct scene *scene)
{
	out_of_set(scene);
	in_set(scene);
}

static void tracking(struct scene *scene)
{
	must(!track(scene->dut, true, NULL));
}

static int to_init(struct scene *scene)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = scene->dut->port };

	return -ibv_modify_qp(scene->qp, &attr,
			      IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS);
}

static void track_request(struct scene *scene)
{
	scene->request = genl_begin(scene->dut, RDMASTAT_CMD_TRACK_SET);
	mnl_attr_put_u32(scene->request, RDMASTAT_A_STAT_TRACKING, 1);
}

static int track_on(struct scene *scene)
{
	return track_send(scene->request, NULL);
}

static int auto_off(struct scene *scene)
{
	return nldev_auto(scene->dut, 0);
}

static void snapshot_request(struct scene *scene)
{
	tracking(scene);
	qp_move(scene->dut, scene->qp, IBV_QPS_RTS);
	scene->request = genl_begin(scene->dut, RDMASTAT_CMD_SNAPSHOT_GET);
	mnl_attr_put_u32(scene->request, RDMASTAT_A_STAT_MAX_AGE, 0);
}

static int snapshot(struct scene *scene)
{
	static struct snapshot result;

	return snapshot_send(scene->request, &result);
}

static int read_nldev(struct scene *scene)
{
	static struct nldev_reply reply;

	return nldev_port(scene->dut, &reply) ?: nldev_sets(scene->dut, &reply);
}

static int read_file(struct scene *scene)
{
	__u64 value;

	return sysfs_read(scene->dut, "hw_counters", scene->dut->kind->counter, &value);
}

static int attach(struct scene *scene)
{
	return -abs(object_attach(scene->dut, scene->object, scene->qp->handle,
				  scene->dut->kind->counter, 0));
}

static void attached(struct scene *scene)
{
	must(!attach(scene));
}

static int read_and_detach(struct scene *scene)
{
	__u64 value;

	return -abs(object_read(scene->dut, scene->object, 0, &value) ?:
		    rdmastat_detach(rdmastat(scene->dut), scene->object, scene->qp->handle));
}

static int auto_on(struct scene *scene)
{
	return nldev_auto(scene->dut, RDMA_COUNTER_MASK_PID);
}

static void in_auto_mode(struct scene *scene)
{
	must(!auto_on(scene));
}

static void enable_request(struct scene *scene)
{
	static struct nldev_reply status;
	struct nlattr *list;

	must(!nldev_status(scene->dut, &status));
	scene->request = nldev_begin(scene->dut, RDMA_NLDEV_CMD_STAT_SET, 0);
	list = mnl_attr_nest_start(scene->request, RDMA_NLDEV_ATTR_STAT_HWCOUNTERS);
	mnl_attr_put_u32(scene->request, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_INDEX,
			 value_find(&status.top.values, "cc_rx_ce_pkts")->index);
	mnl_attr_nest_end(scene->request, list);
}

static int enable(struct scene *scene)
{
	return nldev_send(scene->request, NULL);
}

static void with_counters(struct scene *scene)
{
	flow_qp(scene->dut);
	scene->counters = counters_create(scene->dut);
}

static int create_flow(struct scene *scene)
{
	struct flow_request request = { .number = 1, .counters = scene->counters };

	scene->flow = flow_try(scene->dut, flow_qp(scene->dut), &request);
	return scene->flow ? 0 : -errno;
}

static void with_flow(struct scene *scene)
{
	scene->flow = flow_create(scene->dut, 1, NULL);
}

static int attach_flow(struct scene *scene)
{
	return object_attach(scene->dut, scene->object, scene->flow->handle, "packets", 0);
}

static void with_attached_flow(struct scene *scene)
{
	with_flow(scene);
	must(!attach_flow(scene));
	flow_inject(scene->dut, 1, 3);
}

static int read_and_detach_flow(struct scene *scene)
{
	__u64 value;
	int err = object_read(scene->dut, scene->object, 0, &value);

	must(err || value == 3);
	return err ?: -rdmastat_detach(rdmastat(scene->dut), scene->object, scene->flow->handle);
}

static void clear_scene(struct scene *scene)
{
	must(!scene->flow || !ibv_destroy_flow(scene->flow));
	must(!scene->counters || !ibv_destroy_counters(scene->counters));
	scene->flow = NULL;
	scene->counters = NULL;
	must(!ibv_destroy_qp(scene->qp));
	must(!rdmastat_destroy_counters(rdmastat(scene->dut), scene->object));
	must(!nldev_auto(scene->dut, 0) && !nldev_optional(scene->dut, NULL));
	cgroup_enter("/");
	cgroup_remove("/fault");
}

/**
 * struct fault - which one to inject
 * @opcode: a firmware command, or NULL for an allocation
 * @nth: counting from 1
 */
struct fault {
	const char *opcode;
	unsigned int nth;
};

static int run_failing_allocation(struct scene *scene, const struct operation *operation,
				  unsigned int nth, bool *hit)
{
	int fd = open("/proc/thread-self/fail-nth", O_RDWR), err;
	char left[16] = {};

	must(fd >= 0 && dprintf(fd, "%u", nth) > 0);
	err = operation->run(scene);
	must(pread(fd, left, sizeof(left) - 1, 0) > 0 && pwrite(fd, "0", 1, 0) == 1);
	close(fd);
	*hit = !atoi(left);
	return err;
}

static int run_failing_command(struct scene *scene, const struct operation *operation,
			       const struct fault *fault, bool *hit)
{
	int err;

	sim_write(scene->dut, "fail", "%s %u", fault->opcode, fault->nth);
	err = operation->run(scene);
	sim_write(scene->dut, "fail", "none");
	*hit = sim_read(scene->dut, "fail", NULL);
	return err;
}

/* Returns false if the operation never got as far as the fault. */
static bool try(struct scene *scene, const struct operation *operation, const struct fault *fault)
{
	struct dut *dut = scene->dut;
	bool hit;
	int err;

	cgroup_enter("/fault/%u", fault->nth);
	scene->qp = qp_create(dut, IBV_QPT_RC, operation->state);
	scene->object = object_create(dut);
	if (operation->prepare)
		operation->prepare(scene);

	err = fault->opcode ? run_failing_command(scene, operation, fault, &hit) :
			      run_failing_allocation(scene, operation, fault->nth, &hit);
	if (err && operation->undo)
		operation->undo(scene);
	if (err && hit)
		err = operation->run(scene);
	if (err)
		die("%s %u: %s. %s", fault->opcode ?: "allocation", fault->nth, strerror(-err),
		    nldev_extack());

	qp_move(dut, scene->qp, IBV_QPS_RTS);
	traffic_count(dut, scene->qp, 1);
	scene->events++;
	clear_scene(scene);
	return hit;
}

static void read_objects(struct scene *scene, char *objects)
{
	must(!file_read(objects, sizeof(scene->objects), SIM_ROOT "/%s/objects",
			scene->dut->kind->name));
}

/* There may be fewer: a table that would not go at first goes with its next user. */
static bool no_more_objects(const char *before, const char *after)
{
	while ((before = strchr(before, ' ')) && (after = strchr(after, ' '))) {
		if (atoi(++after) > atoi(++before))
			return false;
	}
	return true;
}

static void check_objects(struct scene *scene, const struct fault *fault)
{
	char objects[sizeof(scene->objects)];

	for (int i = 0; scene->dut->kind->model; i++) {
		read_objects(scene, objects);
		if (no_more_objects(scene->objects, objects))
			return;
		if (i == 200)
			die("%s %u leaks. Before:\n%sAfter:\n%s", fault->opcode ?: "allocation",
			    fault->nth, scene->objects, objects);
		sleep_ms(50);
	}
}

static void note_objects(struct scene *scene)
{
	port_counter(scene->dut, scene->dut->kind->counter);
	sleep_ms(200);
	if (scene->dut->kind->model)
		read_objects(scene, scene->objects);
}

static bool frees_something(const char *opcode)
{
	return strstr(opcode, "DEALLOC") || strstr(opcode, "DESTROY") || strstr(opcode, "DELETE") ||
	       strstr(opcode, "SET_FLOW_TABLE_ROOT") || strstr(opcode, "MODIFY_FLOW_TABLE");
}

static unsigned int next_fault(unsigned int nth)
{
	return nth + 1 + (soak_is_long() ? 0 : pick(3 * nth));
}

static void try_each(struct scene *scene, const struct operation *operation, const char *opcode)
{
	bool may_keep = opcode ? frees_something(opcode) : operation->deletes_rules;
	struct fault fault = { opcode, 1 };

	while (try(scene, operation, &fault)) {
		if (may_keep)
			note_objects(scene);
		else
			check_objects(scene, &fault);
		fault.nth = next_fault(fault.nth);
	}
}

/* Each kind of command that the model has run since its tally was cleared. */
static void try_commands(struct scene *scene, const struct operation *operation)
{
	char tally[8192], *rest, *line;

	must(!file_read(tally, sizeof(tally), SIM_ROOT "/%s/commands", scene->dut->kind->name));
	for (line = strtok_r(tally, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		char *count = strchr(line, ' ');

		*count++ = '\0';
		if (atoi(count) && strcmp(line, "total"))
			try_each(scene, operation, line);
	}
}

static void prepare_faults(void)
{
	must(!file_write("0", "/sys/kernel/debug/failslab/ignore-gfp-wait"));
	must(!file_write("0", "/sys/kernel/debug/failslab/verbose"));
	soak_seed(0);
}

static void survive(struct __test_metadata *_metadata, struct dut *dut,
		    const struct operation *operation)
{
	__u64 before = port_counter(dut, dut->kind->counter);
	const struct fault no_fault = { NULL, 1000000 };
	struct scene scene = { .dut = dut };

	prepare_faults();
	set_lifespan(dut, 0);

	/* The first time makes what the driver and the library keep. */
	ASSERT_FALSE(try(&scene, operation, &no_fault));
	note_objects(&scene);
	if (dut->kind->model)
		sim_write(dut, "commands", "0");

	try_each(&scene, operation, NULL);
	if (dut->kind->model)
		try_commands(&scene, operation);
	EXPECT_EQ(0, count_sets(dut));
	EXPECT_EQ(before + scene.events, port_counter(dut, dut->kind->counter));
}

TEST_F(on, bind)
{
	const struct operation operation = { IBV_QPS_INIT, NULL, bind_new, out_of_set };

	survive(_metadata, DUT, &operation);
}

TEST_F(on, unbind)
{
	const struct operation operation = { IBV_QPS_INIT, in_set, unbind, back_in_set };

	survive(_metadata, DUT, &operation);
}

TEST_F(on, join_a_job)
{
	const struct operation operation = { IBV_QPS_RESET, tracking, to_init };

	survive(_metadata, DUT, &operation);
}

TEST_F(on, join_an_auto_set)
{
	const struct operation operation = { IBV_QPS_RESET, in_auto_mode, to_init };

	survive(_metadata, DUT, &operation);
}

TEST_F(on, track_on)
{
	const struct operation operation = { IBV_QPS_RTS, track_request, track_on };

	survive(_metadata, DUT, &operation);
}

TEST_F(on, track_off)
{
	const struct operation operation = {
		IBV_QPS_RESET, snapshot_request, auto_off,
		.deletes_rules = DUT->kind == &dut_mlx5_roce,
	};

	survive(_metadata, DUT, &operation);
}

TEST_F(on, attach)
{
	const struct operation operation = { IBV_QPS_RESET, NULL, attach };

	survive(_metadata, DUT, &operation);
}

TEST_F(on, read_and_detach)
{
	const struct operation operation = { IBV_QPS_RESET, attached, read_and_detach };

	survive(_metadata, DUT, &operation);
}

TEST_F(on, snapshot)
{
	const struct operation operation = { IBV_QPS_RESET, snapshot_request, snapshot };

	survive(_metadata, DUT, &operation);
}

TEST_F(on, read_nldev)
{
	const struct operation operation = { IBV_QPS_RESET, in_set_and_running, read_nldev };

	survive(_metadata, DUT, &operation);
}

TEST_F(on, read_file)
{
	const struct operation operation = { IBV_QPS_RESET, in_set_and_running, read_file };

	survive(_metadata, DUT, &operation);
}

/* rxe makes 3,000 files for its GIDs, and failing each of those in turn takes hours. */
static const struct dut_kind *link_kind(void)
{
	return soak_is_long() ? &dut_siw : &dut_rxe;
}

static int add_link(struct scene *unused)
{
	struct nlmsghdr *nlh = nldev_begin(NULL, RDMA_NLDEV_CMD_NEWLINK, 0);

	mnl_attr_put_strz(nlh, RDMA_NLDEV_ATTR_DEV_NAME, "new");
	mnl_attr_put_strz(nlh, RDMA_NLDEV_ATTR_LINK_TYPE, link_kind()->driver);
	mnl_attr_put_strz(nlh, RDMA_NLDEV_ATTR_NDEV_NAME, "newnet");
	return nldev_send(nlh, NULL);
}

FIXTURE(link) {};
FIXTURE_SETUP(link) {}
FIXTURE_TEARDOWN(link) {}

/* However far a registration gets, the device then has all its counters or is not there. */
TEST_F_TIMEOUT(link, registers, 3600)
{
	const struct operation operation = { .run = add_link };
	struct dut dut;
	bool hit = true;

	prepare_faults();
	dut_provide(&dut, link_kind());
	shell("ip link add newnet type dummy");
	for (unsigned int nth = 1; hit; nth = next_fault(nth)) {
		run_failing_allocation(NULL, &operation, nth, &hit);
		if (!nldev_find_device("new", &dut.index))
			ASSERT_EQ(0, add_link(NULL));

		dut_attach(&dut, "new");
		ASSERT_EQ(0, hw_counter(&dut, "rdma_rx_bytes") +
			     port_counter(&dut, "rdma_tx_bytes"));
		dut.port = 0;
		ASSERT_EQ(0, nldev_send(nldev_begin(&dut, RDMA_NLDEV_CMD_DELLINK, 0), NULL));
	}
	shell("ip link delete newnet");
}

/* Only mlx5 has optional counters and counts flows. */
FIXTURE(mlx5) {};
FIXTURE_SETUP(mlx5) {}
FIXTURE_TEARDOWN(mlx5) {}

FIXTURE_VARIANT(mlx5) {
	void (*prepare)(struct scene *scene);
	int (*run)(struct scene *scene);
};

FIXTURE_VARIANT_ADD(mlx5, enable_a_counter) { enable_request, enable };
FIXTURE_VARIANT_ADD(mlx5, create_a_flow) { with_counters, create_flow };
FIXTURE_VARIANT_ADD(mlx5, attach_a_flow) { with_flow, attach_flow };
FIXTURE_VARIANT_ADD(mlx5, read_and_detach_a_flow) { with_attached_flow, read_and_detach_flow };

TEST_F(mlx5, survives)
{
	const struct operation operation = { IBV_QPS_RESET, variant->prepare, variant->run };
	struct dut dut;

	dut_open(&dut, &dut_mlx5_roce);
	survive(_metadata, &dut, &operation);
}

TEST_HARNESS_MAIN
