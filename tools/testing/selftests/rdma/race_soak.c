// SPDX-License-Identifier: GPL-2.0
/*
 * Readers on every interface against everything that changes under them.
 *
 * Each actor is a process. While the device stays, all must keep going, and in the
 * end the port has counted exactly what was injected. When it is taken away, an
 * actor may fail, but none may see a total fall or hang, and the kernel stays quiet.
 */
#include <signal.h>
#include <sys/mman.h>

#include "lib/cgroup.h"
#include "lib/counters.h"
#include "lib/genl.h"
#include "lib/harness.h"
#include "lib/soak.h"

#define RACE_MS (soak_is_long() ? 20000 : 1000)

DUT_VARIANT(rxe);
DUT_VARIANT(mlx5_roce);
DUT_VARIANT(mlx4_roce);

static struct shared {
	bool stop;
	unsigned int falls;
	unsigned int steps[16];
	__u64 injected;
} *shared;

struct actor {
	struct dut dut;
	void (*step)(struct actor *actor);
	unsigned int number;
	__u64 last;
	__u64 last_rest;
	__u64 generation;
};

static void observe(__u64 *last, __u64 value)
{
	if (value < *last) {
		fprintf(stderr, "# a total fell from %llu to %llu\n", *last, value);
		__atomic_fetch_add(&shared->falls, 1, __ATOMIC_RELAXED);
	}
	*last = value;
}

/* A path may come to name a new device, whose totals rightly start again. */
static void observe_by_name(struct actor *actor, __u64 value)
{
	must(nldev_device_index(actor->dut.name) == actor->dut.index);
	observe(&actor->last, value);
}

/* A query may fail, but a set that comes or goes is no reason to send a reader away. */
static int expect_cause(int err)
{
	must(err != -EAGAIN);
	return err;
}

static void read_files(struct actor *actor)
{
	struct values values;

	expect_cause(sysfs_scrape(&actor->dut, "counters", &values));
	expect_cause(sysfs_scrape(&actor->dut, "hw_counters", &values));
	if (value_find(&values, actor->dut.kind->counter))
		observe_by_name(actor, value_of(&values, actor->dut.kind->counter));
}

static void read_nldev(struct actor *actor)
{
	static struct nldev_reply reply;

	expect_cause(nldev_sets(&actor->dut, &reply));
	if (!expect_cause(nldev_port(&actor->dut, &reply)))
		observe_by_name(actor, value_of(&reply.top.values, actor->dut.kind->counter));
}

static void read_snapshot(struct actor *actor)
{
	const struct snapshot *snapshot = snapshot_take(&actor->dut);
	const struct snap_object *rest = snap_scope(snapshot, RDMASTAT_SCOPE_UNATTRIBUTED);
	const char *name = actor->dut.kind->counter;

	must(rest && (!actor->generation || actor->generation == rest->generation));
	actor->generation = rest->generation;
	expect_cause(-snap_counter(rest, name)->error);
	observe(&actor->last, snap_counter(snap_scope(snapshot, RDMASTAT_SCOPE_PORT), name)->value);
	observe(&actor->last_rest, snap_counter(rest, name)->value);
}

static void count_on(struct dut *dut, struct ibv_qp *qp)
{
	unsigned int count = 1 + pick(3);

	traffic_count(dut, qp, count);
	__atomic_fetch_add(&shared->injected, count, __ATOMIC_RELAXED);
}

/* Binding may fail, for the mode changes all the time. */
static void churn_qps(struct actor *actor)
{
	struct dut *dut = &actor->dut;
	char cgroup[32];
	struct ibv_qp *qp;
	__u32 id = 0;

	snprintf(cgroup, sizeof(cgroup), "/race/%u/%u", actor->number, pick(4));
	cgroup_enter("%s", cgroup);
	qp = qp_create(dut, IBV_QPT_RC, IBV_QPS_RESET);
	if (pick(2))
		nldev_bind_new(dut, qp->qp_num, &id);
	qp_move(dut, qp, IBV_QPS_RTS);
	count_on(dut, qp);

	cgroup_enter("/");
	if (pick(2))
		cgroup_remove(cgroup);
	if (id)
		nldev_unbind(dut, qp->qp_num, id);
	else
		nldev_bind_new(dut, qp->qp_num, &id);
	count_on(dut, qp);
	must(!ibv_destroy_qp(qp));
}

/* An attachment may be refused, and a read may meet a failed query. */
static void watch_qp(struct actor *actor)
{
	struct dut *dut = &actor->dut;
	struct ibv_qp *qp = qp_create(dut, IBV_QPT_RC, IBV_QPS_RESET);
	__u32 object = object_create(dut);
	__u64 last = 0, value;

	object_attach(dut, object, qp->handle, dut->kind->counter, 0);
	object_attach(dut, object, qp->handle, "rdma_rx_bytes", 1);
	qp_move(dut, qp, IBV_QPS_RTS);
	for (int i = 0; i < 2; i++) {
		count_on(dut, qp);
		if (!expect_cause(object_read(dut, object, 0, &value)))
			observe(&last, value);
	}
	if (pick(2))
		rdmastat_detach(rdmastat(dut), object, qp->handle);
	must(!ibv_destroy_qp(qp));
	must(!rdmastat_destroy_counters(rdmastat(dut), object));
}

static void churn_flows(struct actor *actor)
{
	struct dut *dut = &actor->dut;
	struct ibv_counters *counters;
	struct ibv_flow *flow;

	if (dut->kind != &dut_mlx5_roce) {
		sleep_ms(100);
		return;
	}
	counters = counters_create(dut);
	flow = flow_create(dut, 1, counters);
	flow_inject(dut, 1, 3);
	must(counters_value(counters, PACKETS) == 3);
	must(!ibv_destroy_flow(flow) && !ibv_destroy_counters(counters));
}

static void change_modes(struct actor *actor)
{
	struct dut *dut = &actor->dut;

	switch (pick(5)) {
	case 0:
		nldev_auto(dut, pick(4));
		break;
	case 1:
		nldev_optional(dut, NULL);
		break;
	case 2:
		set_lifespan(dut, pick(20));
		break;
	default:
		track(dut, pick(2), NULL);
	}
	sleep_ms(pick(50));
}

static void fail_queries(struct actor *actor)
{
	if (actor->dut.kind->model)
		sim_write(&actor->dut, "fail", "%s %u",
			  strcmp(actor->dut.kind->driver, "mlx5") ? "QUERY_IF_STAT" :
								    "QUERY_Q_COUNTER",
			  1 + pick(5));
	sleep_ms(100);
}

static void (* const steps[])(struct actor *actor) = {
	read_files, read_nldev, read_snapshot, churn_qps, churn_qps, watch_qp, churn_flows,
	change_modes, fail_queries,
};

static int act(void *arg)
{
	struct actor *actor = arg;

	soak_seed(actor->number);
	while (!__atomic_load_n(&shared->stop, __ATOMIC_RELAXED)) {
		actor->step(actor);
		shared->steps[actor->number]++;
	}
	return 0;
}

static bool all_have_moved(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(steps); i++)
		if (__atomic_load_n(&shared->steps[i], __ATOMIC_RELAXED) < 3)
			return false;
	return true;
}

/* Returns how many actors failed. */
static int run_actors(struct dut *dut, void (*disturb)(struct dut *dut))
{
	pid_t pids[ARRAY_SIZE(steps)];
	int failed = 0;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	must(shared != MAP_FAILED);
	for (unsigned int i = 0; i < ARRAY_SIZE(steps); i++)
		pids[i] = spawn(act, &(struct actor){ .dut = *dut, .step = steps[i], .number = i });

	must(eventually(all_have_moved()));
	if (disturb)
		disturb(dut);
	else
		sleep_ms(RACE_MS);

	__atomic_store_n(&shared->stop, true, __ATOMIC_RELAXED);
	for (unsigned int i = 0; i < ARRAY_SIZE(steps); i++)
		failed += !!reap(pids[i]);
	cgroup_remove("/race");
	return failed;
}

TEST_F(on, totals_end_equal_to_what_was_injected)
{
	__u64 before = port_counter(DUT, COUNTER);
	const struct snapshot *snapshot;
	const struct snap_object *jobs;

	EXPECT_EQ(0, run_actors(DUT, NULL));
	EXPECT_EQ(0, shared->falls);

	dut_reset(DUT);
	EXPECT_EQ(0, count_sets(DUT));
	EXPECT_EQ(before + shared->injected, port_counter(DUT, COUNTER));

	snapshot = snapshot_take(DUT);
	jobs = snap_cgroup(snapshot, "/");
	EXPECT_EQ(before + shared->injected,
		  snap_value(snap_scope(snapshot, RDMASTAT_SCOPE_UNATTRIBUTED), COUNTER) +
		  (jobs ? snap_value(jobs, COUNTER) : 0));
}

static void rename_and_back(struct dut *dut)
{
	shell("rdma dev set %s name renamed && rdma dev set renamed name %s", dut->name, dut->name);
}

/* This ends only when the actors have closed the device, which rxe cannot take from them. */
static void remove_rxe(struct dut *dut)
{
	shell("(rdma link delete rxe0 && ip link delete rxenet) &");
	shell("while rdma dev show | grep -q rxe0; do sleep 1; done");
}

static void remove_function(struct dut *dut)
{
	sim_del(dut->kind->name);
}

static void reload_driver(struct dut *dut)
{
	shell("rmmod %s_ib && modprobe %s_ib", dut->kind->driver, dut->kind->driver);
}

static bool registered_anew(struct dut *dut)
{
	struct nldev_reply reply = {};
	char name[sizeof(dut->name)];

	return nldev_mode(dut, &reply) && !sim_device_name(dut->kind->name, name, sizeof(name));
}

static void crash_firmware(struct dut *dut)
{
	sim_inject(dut, "crash");
	must(eventually(registered_anew(dut)));
}

/* The device goes to a namespace that ends at once, which sends it back. */
static void move_namespace(struct dut *dut)
{
	struct nldev_reply reply = {};

	shell("rdma system set netns exclusive && ip netns add away && rdma dev set %s netns away",
	      dut->name);
	shell("ip netns delete away");
	must(eventually(!nldev_mode(dut, &reply)));
	shell("until rdma system set netns shared 2> /dev/null; do sleep 1; done");
}

FIXTURE(disturbed) {};
FIXTURE_SETUP(disturbed) {}
FIXTURE_TEARDOWN(disturbed) {}

FIXTURE_VARIANT(disturbed) {
	const struct dut_kind *kind;
	void (*disturb)(struct dut *dut);
};

FIXTURE_VARIANT_ADD(disturbed, rxe_rename_and_back) { &dut_rxe, rename_and_back };
FIXTURE_VARIANT_ADD(disturbed, rxe_remove_rxe) { &dut_rxe, remove_rxe };
FIXTURE_VARIANT_ADD(disturbed, mlx5_ib_move_namespace) { &dut_mlx5_ib, move_namespace };
FIXTURE_VARIANT_ADD(disturbed, mlx5_ib_reload_driver) { &dut_mlx5_ib, reload_driver };
FIXTURE_VARIANT_ADD(disturbed, mlx5_ib_crash_firmware) { &dut_mlx5_ib, crash_firmware };
FIXTURE_VARIANT_ADD(disturbed, mlx5_roce_remove_function) { &dut_mlx5_roce, remove_function };
FIXTURE_VARIANT_ADD(disturbed, mlx4_ib_reload_driver) { &dut_mlx4_ib, reload_driver };
FIXTURE_VARIANT_ADD(disturbed, mlx4_ib_crash_firmware) { &dut_mlx4_ib, crash_firmware };
FIXTURE_VARIANT_ADD(disturbed, mlx4_ib_remove_function) { &dut_mlx4_ib, remove_function };

TEST_F(disturbed, no_total_falls)
{
	struct dut dut;

	dut_open(&dut, variant->kind);
	run_actors(&dut, variant->disturb);
	EXPECT_EQ(0, shared->falls);
}

TEST_HARNESS_MAIN
