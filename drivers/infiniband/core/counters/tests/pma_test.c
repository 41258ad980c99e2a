// SPDX-License-Identifier: GPL-2.0
/*
 * counters/, from a mock performance management agent. The agent fills the members
 * of the attributes by name, so the engine's bit offsets are checked against those.
 */
#include <rdma/ib_mad.h>
#include <rdma/ib_pma.h>

#include "user.h"

enum { INFO, BASIC, EXTENDED, ATTRIBUTES };
enum answer { ANSWERS, FAILS, SENDS_BAD_STATUS, SENDS_NO_REPLY };

struct agent {
	__be16 capabilities;
	enum answer answers[ATTRIBUTES];
	unsigned int queries[ATTRIBUTES];
	u16 symbol_errors;
};

/* All but the first of these are the same on every port. */
#define SYMBOL_ERRORS(agent, port)	((agent)->symbol_errors + (port))
#define NARROW_TRAFFIC			0xf0000000
#define WIDE_TRAFFIC			0x7100000000000000

static const struct pma_file {
	const char *name;
	s64 value;
} error_files[] = {
	{ "link_error_recovery", 0x82 }, { "link_downed", 0xff },
	{ "port_rcv_errors", 0x8004 }, { "port_rcv_remote_physical_errors", 0x8005 },
	{ "port_rcv_switch_relay_errors", 0x8006 }, { "port_xmit_discards", 0xffff },
	{ "port_xmit_constraint_errors", 0x88 }, { "port_rcv_constraint_errors", 0x89 },
	{ "local_link_integrity_errors", 0xa }, { "excessive_buffer_overrun_errors", 0xb },
	{ "VL15_dropped", 0x800c }, { "port_xmit_wait", 0x8000000d },
};

/* Each is its attribute's traffic value plus its index. PortCounters has the first four. */
static const char *const traffic_files[] = {
	"port_xmit_data", "port_rcv_data", "port_xmit_packets", "port_rcv_packets",
	"unicast_xmit_packets", "unicast_rcv_packets",
	"multicast_xmit_packets", "multicast_rcv_packets",
};

static void fill_basic(struct ib_pma_portcounters *reply, u16 symbol_errors)
{
	*reply = (struct ib_pma_portcounters){
		.symbol_error_counter = cpu_to_be16(symbol_errors),
		.link_error_recovery_counter = 0x82,
		.link_downed_counter = 0xff,
		.port_rcv_errors = cpu_to_be16(0x8004),
		.port_rcv_remphys_errors = cpu_to_be16(0x8005),
		.port_rcv_switch_relay_errors = cpu_to_be16(0x8006),
		.port_xmit_discards = cpu_to_be16(0xffff),
		.port_xmit_constraint_errors = 0x88,
		.port_rcv_constraint_errors = 0x89,
		.link_overrun_errors = 0xab,
		.vl15_dropped = cpu_to_be16(0x800c),
		.port_xmit_wait = cpu_to_be32(0x8000000d),
		.port_xmit_data = cpu_to_be32(NARROW_TRAFFIC),
		.port_rcv_data = cpu_to_be32(NARROW_TRAFFIC + 1),
		.port_xmit_packets = cpu_to_be32(NARROW_TRAFFIC + 2),
		.port_rcv_packets = cpu_to_be32(NARROW_TRAFFIC + 3),
	};
}

static void fill_extended(struct ib_pma_portcounters_ext *reply)
{
	*reply = (struct ib_pma_portcounters_ext){
		.port_xmit_data = cpu_to_be64(WIDE_TRAFFIC),
		.port_rcv_data = cpu_to_be64(WIDE_TRAFFIC + 1),
		.port_xmit_packets = cpu_to_be64(WIDE_TRAFFIC + 2),
		.port_rcv_packets = cpu_to_be64(WIDE_TRAFFIC + 3),
		.port_unicast_xmit_packets = cpu_to_be64(WIDE_TRAFFIC + 4),
		.port_unicast_rcv_packets = cpu_to_be64(WIDE_TRAFFIC + 5),
		.port_multicast_xmit_packets = cpu_to_be64(WIDE_TRAFFIC + 6),
		.port_multicast_rcv_packets = cpu_to_be64(WIDE_TRAFFIC + 7),
	};
}

static int agent_process_mad(struct ib_device *device, int flags, u32 port_num,
			     const struct ib_wc *wc, const struct ib_grh *grh,
			     const struct ib_mad *in, struct ib_mad *out, size_t *out_size,
			     u16 *pkey_index)
{
	const struct ib_pma_portcounters *request = (void *)((struct ib_pma_mad *)in)->data;
	void *reply = ((struct ib_pma_mad *)out)->data;
	struct mock *mock = to_mock(device);
	struct agent *agent = mock->priv;
	__be16 id = in->mad_hdr.attr_id;
	int attr = id == IB_PMA_CLASS_PORT_INFO ? INFO :
		   id == IB_PMA_PORT_COUNTERS ? BASIC : EXTENDED;

	if (in->mad_hdr.mgmt_class != IB_MGMT_CLASS_PERF_MGMT ||
	    in->mad_hdr.method != IB_MGMT_METHOD_GET ||
	    (attr == EXTENDED && (id != IB_PMA_PORT_COUNTERS_EXT || !agent->capabilities)) ||
	    (attr != INFO && request->port_select != port_num))
		mock->misuse = "sent a wrong MAD";

	agent->queries[attr]++;
	if (attr == INFO)
		((struct ib_class_port_info *)reply)->capability_mask = agent->capabilities;
	else if (attr == BASIC)
		fill_basic(reply, SYMBOL_ERRORS(agent, port_num));
	else
		fill_extended(reply);

	if (agent->answers[attr] == FAILS)
		return IB_MAD_RESULT_FAILURE;
	if (agent->answers[attr] == SENDS_NO_REPLY)
		return IB_MAD_RESULT_SUCCESS;
	if (agent->answers[attr] == SENDS_BAD_STATUS)
		out->mad_hdr.status = cpu_to_be16(IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static struct agent *start(struct kunit *test, const struct agent *like)
{
	struct mock *mock = test->priv;
	struct agent *agent = kunit_kmalloc(test, sizeof(*agent), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, agent);
	*agent = *like;
	mock->priv = agent;
	mock->ib.ops.process_mad = agent_process_mad;
	mock_register(mock);
	return agent;
}

static s64 pma_file(struct kunit *test, int port, const char *name)
{
	return user_read(test->priv, port, "counters", name);
}

#define FULL	IB_PMA_CLASS_CAP_EXT_WIDTH
#define NO_IETF	IB_PMA_CLASS_CAP_EXT_WIDTH_NOIETF

static const struct agent full_agent = { FULL };

static const struct variant {
	const char *name;
	struct agent agent;
	bool errors;
	unsigned int traffic_files;
	s64 traffic;
} variants[] = {
	{ "32 bits", {}, true, 4, NARROW_TRAFFIC },
	{ "64 bits", { FULL }, true, 8, WIDE_TRAFFIC },
	{ "64 bits without IETF", { NO_IETF }, true, 4, WIDE_TRAFFIC },
	{ "both widths", { FULL | NO_IETF }, true, 8, WIDE_TRAFFIC },
	{ "no class info", { FULL, { [INFO] = FAILS } }, true, 4, NARROW_TRAFFIC },
	{ "basic refused", { FULL, { [BASIC] = SENDS_BAD_STATUS } }, false, 8, WIDE_TRAFFIC },
	{ "extended refused", { FULL, { [EXTENDED] = SENDS_NO_REPLY } }, true, 0 },
	{ "all refused", { FULL, { FAILS, FAILS, FAILS } }, false, 0 },
};

KUNIT_ARRAY_PARAM_DESC(variant, variants, name);

static void files_follow_the_agent(struct kunit *test)
{
	const struct variant *variant = test->param_value;
	struct agent *agent = start(test, &variant->agent);

	for (int port = 1; port <= MOCK_PORTS; port++)
		KUNIT_EXPECT_EQ(test, pma_file(test, port, "symbol_error"),
				variant->errors ? SYMBOL_ERRORS(agent, port) : -ENOENT);
	for (int i = 0; i < ARRAY_SIZE(error_files); i++)
		KUNIT_EXPECT_EQ_MSG(test, pma_file(test, 1, error_files[i].name),
				    variant->errors ? error_files[i].value : -ENOENT,
				    "%s", error_files[i].name);
	for (int i = 0; i < ARRAY_SIZE(traffic_files); i++)
		KUNIT_EXPECT_EQ_MSG(test, pma_file(test, 1, traffic_files[i]),
				    i < variant->traffic_files ? variant->traffic + i : -ENOENT,
				    "%s", traffic_files[i]);

	KUNIT_EXPECT_EQ(test, user_read(test->priv, 1, "hw_counters", "lifespan"), -ENOENT);
	KUNIT_EXPECT_EQ(test, user_stat(test->priv, 1, USER_NO_SET, "symbol_error"), -ENODATA);
}

static void switch_has_them_on_port_zero(struct kunit *test)
{
	struct mock *mock = test->priv;

	mock->ib.is_switch = true;
	start(test, &full_agent);
	KUNIT_EXPECT_EQ(test, pma_file(test, 0, "port_xmit_data"), WIDE_TRAFFIC);
}

static void polled_file_is_fresh_and_shows_resets(struct kunit *test)
{
	static const u16 levels[] = { 1, 500, 0xfffe, 0, 3 };
	struct agent *agent = start(test, &full_agent);
	unsigned int basic, extended = agent->queries[EXTENDED];

	pma_file(test, 1, "symbol_error");
	basic = agent->queries[BASIC];
	for (int i = 0; i < ARRAY_SIZE(levels); i++) {
		agent->symbol_errors = levels[i];
		KUNIT_EXPECT_EQ(test, pma_file(test, 1, "symbol_error"), SYMBOL_ERRORS(agent, 1));
	}
	KUNIT_EXPECT_EQ(test, agent->queries[BASIC], basic + ARRAY_SIZE(levels));
	KUNIT_EXPECT_EQ(test, agent->queries[EXTENDED], extended);
}

/* A sample is shared for 10 ms only, which a busy machine may not always make. */
static void scrape_costs_a_query_per_attribute(struct kunit *test)
{
	struct agent *agent = start(test, &full_agent);
	unsigned int fewest = UINT_MAX;

	for (int scrape = 0; scrape < 100 && fewest > 2; scrape++) {
		memset(agent->queries, 0, sizeof(agent->queries));
		for (int i = 0; i < 4; i++) {
			KUNIT_ASSERT_GT(test, pma_file(test, 1, error_files[i].name), 0);
			KUNIT_ASSERT_GT(test, pma_file(test, 1, traffic_files[i]), 0);
		}
		/* The first scrape may use the samples of the registration. */
		if (scrape)
			fewest = min(fewest, agent->queries[BASIC] + agent->queries[EXTENDED]);
	}
	KUNIT_EXPECT_EQ(test, fewest, 2);
}

static void failed_attribute_fails_only_its_files(struct kunit *test)
{
	struct agent *agent = start(test, &full_agent);

	KUNIT_EXPECT_EQ(test, pma_file(test, 1, "link_downed"), 0xff);
	for (enum answer answer = FAILS; answer <= SENDS_NO_REPLY; answer++) {
		agent->answers[BASIC] = answer;
		KUNIT_EXPECT_EQ(test, pma_file(test, 1, "link_downed"), -EINVAL);
		KUNIT_EXPECT_EQ(test, pma_file(test, 1, "port_xmit_data"), WIDE_TRAFFIC);
	}
	agent->answers[BASIC] = ANSWERS;
	KUNIT_EXPECT_EQ(test, pma_file(test, 1, "link_downed"), 0xff);
}

static struct kunit_case pma_cases[] = {
	KUNIT_CASE_PARAM(files_follow_the_agent, variant_gen_params),
	KUNIT_CASE(switch_has_them_on_port_zero),
	KUNIT_CASE(polled_file_is_fresh_and_shows_resets),
	KUNIT_CASE(scrape_costs_a_query_per_attribute),
	KUNIT_CASE(failed_attribute_fails_only_its_files),
	{}
};

MOCK_SUITE(pma, mock_init);
