// SPDX-License-Identifier: GPL-2.0
/*
 * The mock as an RDMA device, and its QPs. It lacks most of the mandatory verbs, so
 * that no upper layer protocol takes an interest in it.
 */
#include <linux/module.h>

#include "../../core_priv.h"
#include "mock.h"

static int mock_query_device(struct ib_device *device, struct ib_device_attr *attr,
			     struct ib_udata *udata)
{
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
	return 0;
}

static int mock_query_port(struct ib_device *device, u32 port_num, struct ib_port_attr *attr)
{
	attr->state = IB_PORT_ACTIVE;
	return 0;
}

static int mock_port_immutable(struct ib_device *device, u32 port_num,
			       struct ib_port_immutable *immutable)
{
	return 0;
}

static int mock_pd_verb(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static int mock_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct mock *mock = to_mock(ibqp->device);

	ibqp->qp_num = ++mock->last_qp_num;
	list_add(&to_mock_qp(ibqp)->node, &mock->qps);
	return 0;
}

static int mock_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int attr_mask,
			  struct ib_udata *udata)
{
	struct mock_qp *qp = to_mock_qp(ibqp);

	for (int slot = 0; slot < RDMA_STAT_SLOTS && !qp->verb_error; slot++) {
		if (attr->qp_state == IB_QPS_RESET) {
			mock_qp_point(qp, slot, NULL);
			rdma_stat_binding_leave(&ibqp->stats.bindings[slot]);
		} else {
			mock_qp_follow(qp, slot);
		}
	}
	return qp->verb_error;
}

static int mock_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct mock_qp *qp = to_mock_qp(ibqp);

	if (qp->verb_error)
		return qp->verb_error;

	for (int slot = 0; slot < RDMA_STAT_SLOTS; slot++)
		mock_qp_point(qp, slot, NULL);
	list_del(&qp->node);
	return 0;
}

struct mock_pd {
	struct ib_pd ib;
};

static const struct ib_device_ops mock_ops = {
	.owner = THIS_MODULE,
	.alloc_pd = mock_pd_verb,
	.create_qp = mock_create_qp,
	.dealloc_pd = mock_pd_verb,
	.destroy_qp = mock_destroy_qp,
	.get_port_immutable = mock_port_immutable,
	.modify_qp = mock_modify_qp,
	.query_device = mock_query_device,
	.query_port = mock_query_port,
	INIT_RDMA_OBJ_SIZE(ib_pd, mock_pd, ib),
	INIT_RDMA_OBJ_SIZE(ib_qp, mock_qp, ib),
};

static void mock_exit(void *data)
{
	struct mock *mock = data;
	struct kunit *test = mock->test;
	struct mock_qp *qp, *next;

	mock_release(mock);
	list_for_each_entry_safe(qp, next, &mock->qps, node) {
		qp->verb_error = 0;
		ib_destroy_qp(&qp->ib);
	}
	if (mock->pd)
		ib_dealloc_pd(mock->pd);
	mock_unregister(mock);

	for (unsigned int i = 0; i < mock->num_banks; i++)
		KUNIT_EXPECT_EQ_MSG(test, mock->banks[i].allocated, 0, "sets have leaked");
	if (mock->misuse)
		KUNIT_FAIL(test, "the engine %s", mock->misuse);
	ib_dealloc_device(&mock->ib);
}

int mock_init(struct kunit *test)
{
	struct mock *mock = ib_alloc_device(mock, ib);

	if (!mock)
		return -ENOMEM;

	mock->test = test;
	spin_lock_init(&mock->lock);
	init_waitqueue_head(&mock->wait);
	INIT_LIST_HEAD(&mock->qps);
	mock->ib.node_type = RDMA_NODE_UNSPECIFIED;
	mock->ib.phys_port_cnt = MOCK_PORTS;
	ib_set_device_ops(&mock->ib, &mock_ops);

	test->priv = mock;
	return kunit_add_action_or_reset(test, mock_exit, mock);
}

/* A mock without banks is an unconverted driver, with whatever the case has added. */
int mock_try_register(struct mock *mock)
{
	int err;

	if (mock->num_banks)
		mock->ib.ops.describe_stats = mock_describe;
	err = ib_register_device(&mock->ib, "mock%d", NULL);
	mock->registered = !err;
	return err;
}

/* Reads are counted from here on. */
void mock_register(struct mock *mock)
{
	struct ib_pd *pd;

	KUNIT_ASSERT_EQ(mock->test, mock_try_register(mock), 0);
	for (unsigned int i = 0; i < mock->num_banks; i++)
		mock->banks[i].reads = 0;

	pd = ib_alloc_pd(&mock->ib, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(mock->test, pd);
	mock->pd = pd;
}

void mock_unregister(struct mock *mock)
{
	if (mock->registered)
		ib_unregister_device(&mock->ib);
	mock->registered = false;
}

/* In RESET. Unless it is the kernel's, it belongs to the calling thread. */
struct mock_qp *mock_qp_create(struct mock *mock, enum ib_qp_type type, bool kernel)
{
	struct ib_qp_init_attr attr = { .qp_type = type };
	struct ib_udata udata = {};
	struct ib_qp *qp;

	if (kernel)
		qp = ib_create_qp(mock->pd, &attr);
	else
		qp = ib_create_qp_user(&mock->ib, mock->pd, &attr, &udata, NULL, KBUILD_MODNAME);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(mock->test, qp);
	if (!kernel)
		ib_qp_usecnt_inc(qp);
	return to_mock_qp(qp);
}

/* A @port of 0 is left out of the request. */
int mock_qp_modify(struct mock_qp *qp, enum ib_qp_state state, u32 port)
{
	struct ib_qp_attr attr = { .qp_state = state, .port_num = port };

	return ib_modify_qp(&qp->ib, &attr, IB_QP_STATE | (port ? IB_QP_PORT : 0));
}

/* A user's RC QP in INIT. */
struct mock_qp *mock_qp_on(struct mock *mock, u32 port, bool exclusive)
{
	struct mock_qp *qp = mock_qp_create(mock, IB_QPT_RC, false);

	qp->exclusive = exclusive;
	KUNIT_ASSERT_EQ(mock->test, mock_qp_modify(qp, IB_QPS_INIT, port), 0);
	return qp;
}

MODULE_DESCRIPTION("KUnit tests of the RDMA counter engine");
MODULE_LICENSE("GPL");
