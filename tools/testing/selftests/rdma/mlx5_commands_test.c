// SPDX-License-Identifier: GPL-2.0
/* Every way of reading costs one firmware command for each source that it needs. */
#include "lib/harness.h"
#include "lib/readers.h"

#define SETS		16
/* The default set, congestion control, and the port register. */
#define PORT_SOURCES	3
/* Long enough for a scrape in a slow guest. */
#define LIFESPAN	300

DUT_VARIANT(mlx5_ib);
DUT_VARIANT(mlx5_roce);

static unsigned int lifespan = LIFESPAN;

static void add_sets(struct dut *dut, unsigned int count)
{
	while (count--)
		qp_in_new_set(dut, NULL);
	set_lifespan(dut, lifespan);
}

/*
 * The commands of one read that finds nothing cached. The drivers' own commands and
 * a pause of the guest can only add some, so take the best of a few, unless it is far off.
 */
static __u64 commands(struct dut *dut, int (*reader)(void *), __u64 expected)
{
	__u64 fewest = -1;

	for (int tries = 0; tries < 5 && fewest > expected; tries++) {
		__u64 count;

		must(!nldev_port(dut, NULL));
		sleep_ms(lifespan + 20);
		sim_write(dut, "commands", "0");
		must(!reader(dut));
		count = sim_read(dut, "commands", "total");
		fewest = count < fewest ? count : fewest;
		if (fewest > 10 * (expected + PORT_SOURCES))
			break;
	}
	return fewest;
}

#define EXPECT_COMMANDS(count, reader) ({			\
	__u64 expected = (count);				\
								\
	EXPECT_EQ(expected, commands(DUT, reader, expected));	\
})

TEST_F(on, all_of_counters)
{
	EXPECT_COMMANDS(2, read_counters_quickly);
}

TEST_F(on, all_of_hw_counters)
{
	add_sets(DUT, 0);
	EXPECT_COMMANDS(PORT_SOURCES, read_hw_counters);
	add_sets(DUT, SETS);
	EXPECT_COMMANDS(PORT_SOURCES + SETS, read_hw_counters);
}

TEST_F(on, sweep_longer_than_lifespan_serves_its_whole_scrape)
{
	add_sets(DUT, SETS);
	sim_write(DUT, "latency_ns", "%d", 2 * LIFESPAN * 1000000 / SETS);
	EXPECT_COMMANDS(PORT_SOURCES + SETS, read_hw_counters);
}

TEST_F(on, one_file)
{
	add_sets(DUT, SETS);
	EXPECT_COMMANDS(1, read_port_wide_file);
	EXPECT_COMMANDS(1 + SETS, read_queue_file);
}

TEST_F(on, netlink)
{
	add_sets(DUT, SETS);
	EXPECT_COMMANDS(PORT_SOURCES + SETS, read_port);
	EXPECT_COMMANDS(SETS, read_sets);
}

TEST_F(on, scrapers_share_their_queries)
{
	const __u64 limit = 2 * (PORT_SOURCES + SETS);

	lifespan = 16 * LIFESPAN;
	add_sets(DUT, SETS);
	sim_write(DUT, "latency_ns", "400000");
	EXPECT_GE(limit, commands(DUT, read_hw_counters_16_times_at_once, limit));
}

TEST_F(on, cached_read_costs_nothing_and_lifespan_0_always_asks)
{
	add_sets(DUT, 0);
	set_lifespan(DUT, 10000);
	EXPECT_COMMANDS(0, read_hw_counters);

	set_lifespan(DUT, 0);
	sim_write(DUT, "commands", "0");
	for (int i = 0; i < 5; i++)
		hw_counter(DUT, "np_cnp_sent");
	EXPECT_EQ(5, sim_read(DUT, "commands", "QUERY_CONG_STATISTICS"));
}

TEST_HARNESS_MAIN
