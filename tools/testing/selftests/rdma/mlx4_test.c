// SPDX-License-Identifier: GPL-2.0
/* Counter sets, diagnostics and counters/ on both ports of a ConnectX-3. */
#include <endian.h>
#include <fcntl.h>
#include <limits.h>

#include "lib/harness.h"
#include "lib/mlx4.h"
#include "lib/readers.h"

#define PORT_COUNTERS		0x12
#define PORT_COUNTERS_EXTENDED	0x1d
#define MAD_UNSUPPORTED		0x0c

DUT_VARIANT(mlx4_ib);
DUT_VARIANT(mlx4_roce);

static bool is_roce(const struct dut *dut)
{
	return dut->kind == &dut_mlx4_roce;
}

static const struct dut_kind *other_port(const struct dut *dut)
{
	return is_roce(dut) ? &dut_mlx4_ib : &dut_mlx4_roce;
}

TEST_F(on, port_counts_every_set_once)
{
	static const struct { const char *dir, *name; __u64 step; } files[] = {
		{ "hw_counters", "rdma_tx_packets", 1 }, { "hw_counters", "rdma_tx_bytes", 100 },
		{ "hw_counters", "rdma_rx_packets", 2 }, { "hw_counters", "rdma_rx_bytes", 2000 },
		{ "counters", "port_xmit_packets", 1 }, { "counters", "port_xmit_data", 25 },
		{ "counters", "port_rcv_packets", 2 }, { "counters", "port_rcv_data", 500 },
	};
	const __u64 many = 1ULL << 33;
	__u64 before[ARRAY_SIZE(files)], after, on_other_port;
	struct ibv_qp *live, *freed;
	struct dut other;
	__u32 id;

	dut_open(&other, other_port(DUT));
	on_other_port = port_counter(&other, COUNTER);
	set_lifespan(DUT, 0);
	for (int i = 0; i < ARRAY_SIZE(files); i++)
		ASSERT_EQ(0, sysfs_read(DUT, files[i].dir, files[i].name, &before[i]));

	freed = qp_in_new_set(DUT, &id);
	live = qp_in_new_set(DUT, &id);
	mlx4_traffic(DUT, qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), 1);
	mlx4_traffic(DUT, freed, 10);
	mlx4_traffic(DUT, live, many);
	ASSERT_EQ(0, ibv_destroy_qp(freed));

	for (int i = 0; i < ARRAY_SIZE(files); i++) {
		ASSERT_EQ(0, sysfs_read(DUT, files[i].dir, files[i].name, &after));
		EXPECT_EQ((many + 11) * files[i].step, after - before[i])
			TH_LOG("%s", files[i].name);
		if (!strcmp(files[i].dir, "counters"))
			continue;
		EXPECT_EQ(after, port_counter(DUT, files[i].name));
		EXPECT_EQ(many * files[i].step, set_counter(DUT, id, files[i].name));
	}
	EXPECT_EQ(on_other_port, port_counter(&other, COUNTER));
}

TEST_F(on, binds_until_rtr_and_keeps_the_set_until_reset)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_RC, IBV_QPS_INIT);
	struct ibv_qp *late = qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTR);
	unsigned int port_set = sim_qp_set(DUT, late->qp_num);
	__u32 id;

	ASSERT_EQ(0, nldev_bind_new(DUT, qp->qp_num, &id));
	EXPECT_REFUSED(EBUSY, nldev_bind_new(DUT, late->qp_num, NULL));
	EXPECT_NE(NULL, strstr(nldev_extack(), "RTR"));
	qp_move(DUT, late, IBV_QPS_RTS);
	EXPECT_REFUSED(EBUSY, nldev_bind(DUT, late->qp_num, id));
	EXPECT_EQ(1, count_sets(DUT));

	/* A pure responder counts too. */
	qp_move(DUT, qp, IBV_QPS_RTR);
	EXPECT_REFUSED(EBUSY, nldev_unbind(DUT, qp->qp_num, id));
	sim_inject(DUT, "qp %u rx_packets=7", qp->qp_num);
	EXPECT_EQ(7, set_counter(DUT, id, "rdma_rx_packets"));

	qp_move(DUT, qp, IBV_QPS_RESET);
	qp_move(DUT, qp, IBV_QPS_RTR);
	sim_inject(DUT, "qp %u rx_packets=1", qp->qp_num);
	EXPECT_EQ(8, set_counter(DUT, id, "rdma_rx_packets"));

	qp_move(DUT, qp, IBV_QPS_RESET);
	EXPECT_EQ(0, nldev_unbind(DUT, qp->qp_num, id));
	qp_move(DUT, qp, IBV_QPS_RTR);
	EXPECT_EQ(port_set, sim_qp_set(DUT, qp->qp_num));
}

TEST_F(on, auto_mode_has_a_set_for_each_type)
{
	struct nldev_reply sets = {};
	struct ibv_qp *qps[3];

	ASSERT_EQ(0, nldev_auto(DUT, RDMA_COUNTER_MASK_QP_TYPE));
	for (int i = 0; i < ARRAY_SIZE(qps); i++) {
		qps[i] = qp_create(DUT, i ? IBV_QPT_RC : IBV_QPT_UD, IBV_QPS_RTS);
		mlx4_traffic(DUT, qps[i], 1 << i);
	}
	ASSERT_EQ(0, nldev_sets(DUT, &sets));
	ASSERT_EQ(2, sets.count);
	EXPECT_EQ(100, value_of(&set_of(&sets, qps[0]->qp_num)->values, "rdma_tx_bytes"));
	EXPECT_EQ(600, value_of(&set_of(&sets, qps[1]->qp_num)->values, "rdma_tx_bytes"));
	/* The diagnostics are the port's alone. */
	EXPECT_EQ(4, sets.entries[0].values.count);
}

TEST_F(on, qp_that_changes_ports_leaves_its_set)
{
	struct ibv_qp *qp = qp_create(DUT, IBV_QPT_UD, IBV_QPS_INIT);
	__u64 here = port_counter(DUT, COUNTER), there;
	struct dut other;

	dut_open(&other, other_port(DUT));
	there = port_counter(&other, COUNTER);
	ASSERT_EQ(0, nldev_bind_new(DUT, qp->qp_num, NULL));
	ASSERT_EQ(0, ibv_modify_qp(qp, &(struct ibv_qp_attr){ .port_num = other.port },
				   IBV_QP_PORT));
	qp_move(&other, qp, IBV_QPS_RTS);
	traffic_count(DUT, qp, 5);

	EXPECT_EQ(0, count_sets(DUT));
	EXPECT_EQ(here, port_counter(DUT, COUNTER));
	EXPECT_EQ(there + 5, port_counter(&other, COUNTER));
}

/* Takes all that accounting may have. Returns how many that is. */
static int take_sets(struct dut *dut, struct ibv_qp **qps, int max)
{
	for (int i = 0; i < max; i++) {
		qps[i] = qp_create(dut, IBV_QPT_UD, IBV_QPS_RESET);
		if (nldev_bind_new(dut, qps[i]->qp_num, NULL))
			return i;
	}
	return max;
}

TEST_F(on, qps_work_and_count_when_sets_run_out)
{
	__u64 before = port_counter(DUT, COUNTER);
	struct ibv_qp *qps[256], *unbound;
	int count = take_sets(DUT, qps, ARRAY_SIZE(qps));
	struct dut other, roce;

	ASSERT_EQ(MLX4_ACCOUNTING_SETS, count);
	unbound = qps[count];
	EXPECT_REFUSED(ENOSPC, nldev_bind_new(DUT, unbound->qp_num, NULL));
	qp_move(DUT, unbound, IBV_QPS_RTS);
	traffic_count(DUT, unbound, 3);
	EXPECT_EQ(before + 3, port_counter(DUT, COUNTER));

	/* The pool is the adapter's. Auto mode goes without. */
	dut_open(&other, other_port(DUT));
	before = port_counter(&other, COUNTER);
	EXPECT_EQ(0, nldev_auto(&other, RDMA_COUNTER_MASK_PID));
	traffic_count(&other, qp_create(&other, IBV_QPT_RC, IBV_QPS_RTS), 4);
	EXPECT_EQ(0, count_sets(&other));
	EXPECT_EQ(before + 4, port_counter(&other, COUNTER));
	dut_reset(&other);

	/* Loopback blocking has a reserve. */
	dut_open(&roce, &dut_mlx4_roce);
	mlx4_blocking_qp(&roce, IBV_QPS_RTS);
}

TEST_F(on, failed_query_is_an_error_and_loses_nothing)
{
	const char *dir = is_roce(DUT) ? "counters" : "hw_counters";
	const char *name = is_roce(DUT) ? "port_xmit_packets" : "rdma_tx_packets";
	__u64 before, after;
	struct ibv_qp *qp;
	__u32 id;

	set_lifespan(DUT, 0);
	ASSERT_EQ(0, sysfs_read(DUT, dir, name, &before));
	qp = qp_in_new_set(DUT, &id);
	mlx4_traffic(DUT, qp, 9);

	sim_write(DUT, "fail", "QUERY_IF_STAT all");
	ASSERT_EQ(0, ibv_destroy_qp(qp));
	EXPECT_EQ(-EIO, sysfs_read(DUT, dir, name, &after));
	EXPECT_EQ(0, sysfs_read(DUT, "hw_counters", "sq_num_to", &after));

	sim_write(DUT, "fail", "none");
	ASSERT_EQ(0, sysfs_read(DUT, dir, name, &after));
	EXPECT_EQ(before + 9, after);
}

TEST(set_starts_at_zero_although_it_was_not_cleared)
{
	struct ibv_qp *qp;
	unsigned int index;
	struct dut dut;
	__u32 id;

	dut_open(&dut, &dut_mlx4_ib);
	mlx4_netdev_up(false);
	qp = qp_in_new_set(&dut, &id);
	index = sim_qp_set(&dut, qp->qp_num);
	mlx4_traffic(&dut, qp, 9);

	/* The engine's last query, and then the one that clears the set. */
	sim_write(&dut, "fail", "QUERY_IF_STAT 2");
	ASSERT_EQ(0, ibv_destroy_qp(qp));
	ASSERT_TRUE(eventually(sim_read(&dut, "fail", NULL)));

	/* Indexes are handed out in turn. */
	for (int left = 256; left; left--) {
		qp = qp_in_new_set(&dut, &id);
		if (sim_qp_set(&dut, qp->qp_num) == index)
			break;
		ASSERT_EQ(0, ibv_destroy_qp(qp));
		ASSERT_GT(left, 1);
	}
	EXPECT_EQ(0, set_counter(&dut, id, "rdma_rx_bytes"));
	mlx4_netdev_up(true);
}

static __u64 scrape_cost(struct dut *dut, int (*read)(void *dut), unsigned int lifespan)
{
	__u64 before;

	sleep_ms(lifespan + 5);
	before = mlx4_queries(dut);
	must(!read(dut));
	return mlx4_queries(dut) - before;
}

TEST_F(on, scrape_costs_one_command_for_each_source)
{
	const int sets = 8;
	struct values values = {};
	__u32 id;

	for (int i = 0; i < sets; i++)
		qp_in_new_set(DUT, &id);
	mlx4_netdev_up(false);
	/* Whichever file was polled last must not cost a second sweep. */
	pma_counter(DUT, "port_xmit_packets");
	pma_counter(DUT, "port_xmit_packets");
	EXPECT_TRUE(eventually(scrape_cost(DUT, read_counters_quickly, 10) ==
			       (is_roce(DUT) ? 1 + sets : 2)));
	set_lifespan(DUT, 300);
	EXPECT_TRUE(eventually(scrape_cost(DUT, read_hw_counters, 300) == 2 + sets));
	mlx4_netdev_up(true);

	ASSERT_EQ(0, sysfs_scrape(DUT, "counters", &values));
	EXPECT_EQ(21, values.count);
}

TEST_F(on, pma_file_has_the_first_traffic_of_a_new_set)
{
	__u64 before = pma_counter(DUT, "port_xmit_packets");
	__u32 id;

	/* The last sweep is later than the last read of that file, but too old. */
	port_counter(DUT, COUNTER);
	sleep_ms(15);
	mlx4_traffic(DUT, qp_in_new_set(DUT, &id), 1);
	EXPECT_EQ(before + 1, pma_counter(DUT, "port_xmit_packets"));
}

TEST_F(on, polling_one_pma_file_is_always_fresh)
{
	__u32 id;
	struct ibv_qp *qps[] = { qp_in_new_set(DUT, &id), qp_create(DUT, IBV_QPT_UD, IBV_QPS_RTS) };
	__u64 before = pma_counter(DUT, "port_xmit_packets");

	for (int i = 1; i <= 20; i++) {
		mlx4_traffic(DUT, qps[i % 2], 1);
		ASSERT_EQ(before + i, pma_counter(DUT, "port_xmit_packets"));
	}
}

struct pma_reply {
	__u8 base_version, class, class_version, method;
	__be16 status, reserved1;
	__be64 tid;
	__be16 attribute;
	__u8 reserved2[47];
	__u8 port;
	__u8 selected[6];
	__be64 wide[2];
	union {
		__be64 wide_packets[2];
		__be32 narrow[4];
	};
	__u8 rest[152];
};

static struct pma_reply ask_pma(struct dut *dut, const char *request)
{
	static __u64 tid;
	struct pma_reply reply;
	char path[PATH_MAX];
	int fd;

	sim_inject(dut, "query %u tid=%llu %s", dut->port, ++tid, request);
	snprintf(path, sizeof(path), SIM_ROOT "/%s/sent", dut->kind->name);
	fd = open(path, O_RDONLY);
	must(eventually(pread(fd, &reply, sizeof(reply), 0) == sizeof(reply) &&
			be64toh(reply.tid) == tid));
	close(fd);
	return reply;
}

TEST_F(on, fabric_gets_the_same_numbers)
{
	struct pma_reply reply;
	struct ibv_qp *qp;
	__u32 id;

	qp = qp_in_new_set(DUT, &id);
	mlx4_traffic(DUT, qp, 1ULL << 32);
	ASSERT_EQ(0, ibv_destroy_qp(qp));

	reply = ask_pma(DUT, "attribute=0x1d");
	EXPECT_EQ(0x81, reply.method);
	EXPECT_EQ(0, reply.status);
	EXPECT_EQ(PORT_COUNTERS_EXTENDED, be16toh(reply.attribute));
	EXPECT_EQ(DUT->port, reply.port);
	EXPECT_GE(be64toh(reply.wide_packets[0]), 1ULL << 32);
	EXPECT_EQ(pma_counter(DUT, "port_xmit_data"), be64toh(reply.wide[0]));
	EXPECT_EQ(pma_counter(DUT, "port_rcv_data"), be64toh(reply.wide[1]));
	EXPECT_EQ(pma_counter(DUT, "port_xmit_packets"), be64toh(reply.wide_packets[0]));
	EXPECT_EQ(pma_counter(DUT, "port_rcv_packets"), be64toh(reply.wide_packets[1]));

	reply = ask_pma(DUT, "");
	EXPECT_EQ(PORT_COUNTERS, be16toh(reply.attribute));
	for (int i = 0; i < ARRAY_SIZE(reply.narrow); i++)
		EXPECT_EQ(UINT32_MAX, reply.narrow[i]);

	EXPECT_EQ(MAD_UNSUPPORTED, be16toh(ask_pma(DUT, "attribute=0x10").status));
	/* Only the firmware's agent can be cleared. */
	EXPECT_EQ(is_roce(DUT) ? MAD_UNSUPPORTED : 0, be16toh(ask_pma(DUT, "clear=0xf000").status));
}

static __u64 device_counter(const struct dut *dut, const char *name)
{
	__u64 value;

	must(!sysfs_read(dut, "../../hw_counters", name, &value));
	return value;
}

TEST_F(on, each_diagnostic_has_its_own_file)
{
	struct values before = {}, after = {};

	set_lifespan(DUT, 0);
	ASSERT_EQ(0, sysfs_scrape(DUT, "hw_counters", &before));
	ASSERT_EQ(23 + 4, before.count);
	for (int i = 0; i < before.count; i++) {
		if (strstr(before.at[i].name, "_num_"))
			sim_inject(DUT, "port %u %s=%d", DUT->port, before.at[i].name, i + 1);
	}

	ASSERT_EQ(0, sysfs_scrape(DUT, "hw_counters", &after));
	for (int i = 0; i < before.count; i++) {
		const char *name = before.at[i].name;

		EXPECT_EQ(strstr(name, "_num_") ? i + 1 : 0,
			  value_of(&after, name) - before.at[i].value) TH_LOG("%s", name);
	}
}

TEST(diagnostics_pass_32_bits_with_nobody_reading)
{
	const __u64 step = 3000000000;
	__u64 port, device, overflows, samples;
	struct dut dut;

	dut_open(&dut, &dut_mlx4_roce);
	sleep_ms(15);
	port = hw_counter(&dut, "rq_num_oos");
	device = device_counter(&dut, "rq_num_oos");
	overflows = device_counter(&dut, "num_cqovf");

	sim_inject(&dut, "port 2 rq_num_oos=%llu\ndevice num_cqovf=%llu", step, step);
	samples = sim_read(&dut, "commands", "DIAG_RPRT");
	/* The device and each port are sampled within 10 s. */
	for (int s = 0; s < 30 && sim_read(&dut, "commands", "DIAG_RPRT") < samples + 3; s++)
		sleep_ms(1000);
	sim_inject(&dut, "port 2 rq_num_oos=%llu\ndevice num_cqovf=%llu", step, step);

	sleep_ms(15);
	EXPECT_EQ(port + 2 * step, hw_counter(&dut, "rq_num_oos"));
	EXPECT_EQ(device + 2 * step, device_counter(&dut, "rq_num_oos"));
	EXPECT_EQ(overflows + 2 * step, device_counter(&dut, "num_cqovf"));
}

TEST(old_firmware_has_diagnostics_for_the_device_only)
{
	static const struct dut_kind old = {
		.name = "cx3old", .driver = "mlx4", .model = "mlx4 old", .port = 2,
	};
	struct values values = {};
	struct dut dut;

	dut_open(&dut, &old);
	ASSERT_EQ(0, sysfs_scrape(&dut, "../../hw_counters", &values));
	EXPECT_EQ(23, values.count);
	EXPECT_EQ(NULL, value_find(&values, "sq_num_to"));

	ASSERT_EQ(0, sysfs_scrape(&dut, "hw_counters", &values));
	EXPECT_EQ(4, values.count);
	EXPECT_EQ(0, sim_read(&dut, "refused", "total"));

	/* Nor can it block loopback by set. */
	EXPECT_EQ(sim_qp_set(&dut, qp_create(&dut, IBV_QPT_UD, IBV_QPS_RTS)->qp_num),
		  sim_qp_set(&dut, mlx4_blocking_qp(&dut, IBV_QPS_RTS)->qp_num));
}

/* With two sets, port 1 is left with its netdev's and port 2 with the sink. */
TEST(port_without_a_set_shows_no_traffic)
{
	struct dut_kind few = { .name = "cx3few", .driver = "mlx4", .model = "mlx4 eth few" };

	for (few.port = 1; few.port <= 2; few.port++) {
		struct values values = {};
		struct ibv_qp *qp;
		struct dut dut;

		dut_open(&dut, &few);
		qp = qp_create(&dut, IBV_QPT_UD, IBV_QPS_INIT);
		EXPECT_REFUSED(EOPNOTSUPP, nldev_bind_new(&dut, qp->qp_num, NULL));
		qp_move(&dut, qp, IBV_QPS_RTS);
		EXPECT_EQ(few.port - 1, sim_qp_set(&dut, qp->qp_num));
		mlx4_traffic(&dut, qp, 1);

		EXPECT_EQ(0, sysfs_scrape(&dut, "counters", &values));
		EXPECT_EQ(21 - 4, values.count);
		EXPECT_EQ(NULL, value_find(&values, "port_xmit_data"));
		EXPECT_EQ(0, sysfs_scrape(&dut, "hw_counters", &values));
		EXPECT_NE(NULL, value_find(&values, "sq_num_to"));
		EXPECT_EQ(NULL, value_find(&values, "rdma_tx_bytes"));
		EXPECT_EQ(MAD_UNSUPPORTED, be16toh(ask_pma(&dut, "").status));
	}
}

TEST(rss_traffic_counts_in_the_port)
{
	struct ibv_rwq_ind_table_init_attr table = {};
	__u8 key[40] = {};
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_IND_TABLE |
			     IBV_QP_INIT_ATTR_RX_HASH,
		.rx_hash_conf = {
			IBV_RX_HASH_FUNC_TOEPLITZ, sizeof(key), key,
			IBV_RX_HASH_SRC_IPV4 | IBV_RX_HASH_DST_IPV4,
		},
	};
	struct ibv_qp *qp;
	struct ibv_wq *wq;
	struct dut dut;
	__u64 before;

	dut_open(&dut, &dut_mlx4_roce);
	verbs_open(&dut);
	before = port_counter(&dut, "rdma_rx_packets");
	wq = ibv_create_wq(dut.context, &(struct ibv_wq_init_attr){
		.wq_type = IBV_WQT_RQ, .max_wr = 1, .max_sge = 1, .pd = dut.pd, .cq = dut.cq,
	});
	ASSERT_NE(NULL, wq);
	ASSERT_EQ(0, ibv_modify_wq(wq, &(struct ibv_wq_attr){ IBV_WQ_ATTR_STATE, IBV_WQS_RDY }));
	attr.pd = dut.pd;
	table.ind_tbl = &wq;
	attr.rwq_ind_tbl = ibv_create_rwq_ind_table(dut.context, &table);
	qp = ibv_create_qp_ex(dut.context, &attr);
	ASSERT_NE(NULL, qp);

	EXPECT_REFUSED(EOPNOTSUPP, nldev_bind_new(&dut, qp->qp_num, NULL));
	qp_move(&dut, qp, IBV_QPS_RTR);
	sim_inject(&dut, "qp %u rx_packets=6", wq->wq_num);
	EXPECT_EQ(before + 6, port_counter(&dut, "rdma_rx_packets"));
}

TEST(qp_is_bound_on_its_own_port_only)
{
	struct dut ib, roce;

	dut_open(&ib, &dut_mlx4_ib);
	dut_open(&roce, &dut_mlx4_roce);
	EXPECT_REFUSED(EINVAL, nldev_bind_new(&roce, qp_create(&ib, IBV_QPT_RC,
							       IBV_QPS_INIT)->qp_num, NULL));
	EXPECT_EQ(0, count_sets(&roce));
}

TEST_HARNESS_MAIN
