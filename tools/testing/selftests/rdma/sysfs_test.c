// SPDX-License-Identifier: GPL-2.0
/* hw_counters/: its files, what they add up, and how fresh they are. */
#include <sys/stat.h>

#include "lib/harness.h"

DUT_VARIANT(rxe);
DUT_VARIANT(mlx5_ib);
DUT_VARIANT(mlx5_roce);
DUT_VARIANT(mlx5_old);
DUT_VARIANT(mlx4_roce);

/* The permissions of a file, or -1 if there is none. */
static int mode_of(const struct dut *dut, const char *dir, const char *name)
{
	struct stat status;

	return stat(sysfs_path(dut, dir, name), &status) ? -1 : status.st_mode & 07777;
}

TEST_F(on, a_file_for_each_counter_but_optional_ones)
{
	struct nldev_reply status = {};
	unsigned int files = 0;
	struct values scraped;

	ASSERT_EQ(0, nldev_status(DUT, &status));
	for (unsigned int i = 0; i < status.top.values.count; i++) {
		const struct value *counter = &status.top.values.at[i];

		EXPECT_EQ(counter->optional ? -1 : 0444, mode_of(DUT, "hw_counters", counter->name))
			TH_LOG("%s", counter->name);
		files += !counter->optional;
	}
	EXPECT_EQ(0, sysfs_scrape(DUT, "hw_counters", &scraped));
	EXPECT_EQ(files, scraped.count);
	EXPECT_LT(0, files);
}

TEST_F(on, files_agree_with_netlink)
{
	struct nldev_reply port = {};
	struct values files;

	traffic_count(DUT, qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), 3);
	sleep_ms(100);
	ASSERT_EQ(0, sysfs_scrape(DUT, "hw_counters", &files));
	ASSERT_EQ(0, nldev_port(DUT, &port));
	EXPECT_EQ(files.count, port.top.values.count);
	for (unsigned int i = 0; i < files.count; i++)
		EXPECT_EQ(files.at[i].value, value_of(&port.top.values, files.at[i].name));
	EXPECT_LE(3, value_of(&files, COUNTER));
}

TEST_F(on, lifespan_takes_0_to_10000)
{
	static const char * const bad[] = { "-1", "10001", "ten", "1 2", "\n" };

	EXPECT_EQ(0644, mode_of(DUT, "hw_counters", "lifespan"));
	set_lifespan(DUT, 0);
	EXPECT_EQ(0, hw_counter(DUT, "lifespan"));
	set_lifespan(DUT, 10000);
	for (unsigned int i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-EINVAL, sysfs_write(DUT, "hw_counters/lifespan", bad[i]));
	EXPECT_EQ(10000, hw_counter(DUT, "lifespan"));
}

static int use_files_as_nobody(void *dut)
{
	struct values values;

	become_nobody();
	must(!sysfs_scrape(dut, "hw_counters", &values));
	return sysfs_write(dut, "hw_counters/lifespan", "0");
}

TEST_F(on, anyone_reads_and_only_root_writes)
{
	EXPECT_EQ(-EACCES, reap(spawn(use_files_as_nobody, DUT)));
}

static int look_from_new_namespace(void *dut)
{
	sysfs_enter_new_namespace();
	must(mode_of(dut, ".", "state") == 0444);
	return mode_of(dut, "hw_counters", "") != -1 || mode_of(dut, "counters", "") != -1 ||
	       mode_of(dut, "../../hw_counters", "") != -1;
}

TEST_F(on, other_namespaces_see_no_counters)
{
	EXPECT_EQ(0, reap(spawn(look_from_new_namespace, DUT)));
}

TEST_F(on, port_sums_default_live_and_freed_sets)
{
	struct ibv_qp *freed = qp_in_new_set(DUT, NULL);
	__u64 before;

	set_lifespan(DUT, 0);
	before = hw_counter(DUT, COUNTER);
	traffic_count(DUT, qp_create(DUT, IBV_QPT_RC, IBV_QPS_RTS), 1);
	traffic_count(DUT, qp_in_new_set(DUT, NULL), 2);
	traffic_count(DUT, freed, 4);
	ASSERT_EQ(0, ibv_destroy_qp(freed));
	EXPECT_TRUE(eventually(hw_counter(DUT, COUNTER) >= before + 7));
	EXPECT_EQ(before + 7, hw_counter(DUT, COUNTER));
}

TEST_F(on, value_is_no_older_than_lifespan)
{
	struct ibv_qp *qp = qp_in_new_set(DUT, NULL);
	__u64 count = port_counter(DUT, COUNTER);

	for (unsigned int lifespan = 0; lifespan <= 200; lifespan += 50) {
		set_lifespan(DUT, lifespan);
		hw_counter(DUT, COUNTER);
		traffic_count(DUT, qp, 1);
		sleep_ms(lifespan);
		EXPECT_EQ(++count, hw_counter(DUT, COUNTER));
	}
}

TEST_F(on, netlink_is_fresh_whatever_the_lifespan)
{
	struct ibv_qp *qp;
	__u64 before;
	__u32 id;

	qp = qp_in_new_set(DUT, &id);
	set_lifespan(DUT, 10000);
	before = port_counter(DUT, COUNTER);
	for (int i = 1; i <= 3; i++) {
		traffic_count(DUT, qp, 1);
		EXPECT_EQ(2 * i - 1, set_counter(DUT, id, COUNTER));
		traffic_count(DUT, qp, 1);
		EXPECT_EQ(before + 2 * i, port_counter(DUT, COUNTER));
	}
}

TEST_HARNESS_MAIN
