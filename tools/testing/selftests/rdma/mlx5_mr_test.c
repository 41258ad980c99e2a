// SPDX-License-Identifier: GPL-2.0
/* The paging counters of mlx5 memory regions. */
#include "lib/harness.h"
#include "lib/odp.h"

DUT_VARIANT(mlx5_ib);
DUT_VARIANT(mlx5_roce);

/* The @nth region with counters, in the order of registration. */
static struct nldev_object paged_mr(const struct dut *dut, unsigned int nth)
{
	struct nldev_reply mrs = {};

	must(!nldev_mrs(dut, &mrs));
	for (unsigned int i = 0; i < mrs.count; i++)
		if (mrs.entries[i].values.count && !nth--)
			return mrs.entries[i];
	die("too few regions have counters");
}

static int get_mr(const struct dut *dut, __u32 id, struct nldev_reply *reply)
{
	struct dut device = { .index = dut->index };
	struct nlmsghdr *request = nldev_begin(&device, RDMA_NLDEV_CMD_STAT_GET, 0);

	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_MR);
	mnl_attr_put_u32(request, RDMA_NLDEV_ATTR_RES_MRN, id);
	return nldev_send(request, reply);
}

TEST_F(on, region_counts_its_own_paging)
{
	struct ibv_mr *mr = odp_register(DUT, 64);
	struct nldev_object busy, idle;
	struct nldev_reply one = {};

	odp_register(DUT, 64);
	odp_prefetch(mr, 0, 8);
	odp_fault(DUT, mr, 16, 3);
	odp_fault(DUT, mr, 32, 2);
	odp_invalidate(mr, 0, 6);

	busy = paged_mr(DUT, 0);
	EXPECT_EQ(8, value_of(&busy.values, "page_prefetch"));
	EXPECT_EQ(5, value_of(&busy.values, "page_faults"));
	EXPECT_EQ(6, value_of(&busy.values, "page_invalidations"));
	idle = paged_mr(DUT, 1);
	ASSERT_EQ(3, idle.values.count);
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(0, idle.values.at[i].value);

	ASSERT_EQ(0, get_mr(DUT, busy.id, &one));
	EXPECT_EQ(5, value_of(&one.top.values, "page_faults"));
	ASSERT_EQ(0, ibv_dereg_mr(mr));
	EXPECT_EQ(-ENOENT, get_mr(DUT, busy.id, &one));
}

TEST_F(on, only_mapped_pages_are_invalidated)
{
	struct ibv_mr *mr = odp_register(DUT, 64);
	struct nldev_object paged;

	odp_prefetch(mr, 0, 1);
	odp_prefetch(mr, 60, 2);
	odp_invalidate(mr, 0, 64);
	paged = paged_mr(DUT, 0);
	EXPECT_EQ(3, value_of(&paged.values, "page_invalidations"));
}

TEST_F(on, dump_lists_each_of_many_regions_once)
{
	struct nldev_reply before = {}, after = {};
	unsigned int paged = 0;
	char pinned;

	ASSERT_EQ(0, nldev_mrs(DUT, &before));
	for (int i = 0; i < 100; i++)
		odp_register(DUT, 1);
	ASSERT_NE(NULL, ibv_reg_mr(DUT->pd, &pinned, 1, IBV_ACCESS_LOCAL_WRITE));

	ASSERT_EQ(0, nldev_mrs(DUT, &after));
	EXPECT_EQ(before.count + 101, after.count);
	for (unsigned int i = 0; i < after.count; i++) {
		EXPECT_TRUE(!i || after.entries[i].id > after.entries[i - 1].id);
		paged += after.entries[i].values.count == 3;
	}
	EXPECT_EQ(100, paged);
}

TEST_F(on, region_belongs_to_no_port)
{
	struct nlmsghdr *nlh;
	__u32 id;

	odp_register(DUT, 1);
	id = paged_mr(DUT, 0).id;
	nlh = nldev_begin(DUT, RDMA_NLDEV_CMD_STAT_GET, 0);
	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_MR);
	mnl_attr_put_u32(nlh, RDMA_NLDEV_ATTR_RES_MRN, id);
	EXPECT_REFUSED(EINVAL, nldev_send(nlh, NULL));
}

TEST_HARNESS_MAIN
