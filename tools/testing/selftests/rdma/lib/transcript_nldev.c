// SPDX-License-Identifier: GPL-2.0
/*
 * The requests of "rdma statistic". Each is sent as it should be in every scene, and
 * then with each attribute missing, wrong or too short. A line after its reply says
 * what it has changed. Every case gets a new scene.
 */
#include "nldev.h"
#include "odp.h"
#include "sysfs.h"
#include "traffic.h"
#include "transcript.h"

#define ATTR(name)	RDMA_NLDEV_ATTR_##name
#define WRONG		0x123456
#define MAX_PARTS	8

enum scene_kind { NO_SET, ONE_SET, AUTO_MODE };

static const char * const scene_names[] = { "no set", "one set", "auto mode" };

/* The numbers that differ from run to run. */
static struct {
	struct dut *dut;
	__u32 free_qp, bound_qp, set, mr, optional;
} scene;

enum part_name {
	END, DEVICE, PORT, QPS, MRS, MANUAL, AUTO, MASK, NO_MASK, FREE_QP, BOUND_QP, SET, MR, LIST,
};

static const struct part {
	const char *name;
	__u16 type;
	__u32 value;
	const __u32 *variable;
} parts[] = {
	[DEVICE] = { "device", ATTR(DEV_INDEX) },
	[PORT] = { "port", ATTR(PORT_INDEX) },
	[QPS] = { "resource", ATTR(STAT_RES), ATTR(RES_QP) },
	[MRS] = { "resource", ATTR(STAT_RES), ATTR(RES_MR) },
	[MANUAL] = { "mode", ATTR(STAT_MODE), RDMA_COUNTER_MODE_MANUAL },
	[AUTO] = { "mode", ATTR(STAT_MODE), RDMA_COUNTER_MODE_AUTO },
	[MASK] = { "mask", ATTR(STAT_AUTO_MODE_MASK), RDMA_COUNTER_MASK_QP_TYPE },
	[NO_MASK] = { "mask", ATTR(STAT_AUTO_MODE_MASK) },
	[FREE_QP] = { "QP", ATTR(RES_LQPN), .variable = &scene.free_qp },
	[BOUND_QP] = { "QP", ATTR(RES_LQPN), .variable = &scene.bound_qp },
	[SET] = { "set", ATTR(STAT_COUNTER_ID), .variable = &scene.set },
	[MR] = { "MR", ATTR(RES_MRN), .variable = &scene.mr },
	[LIST] = { "counter", ATTR(STAT_HWCOUNTER_INDEX), .variable = &scene.optional },
};

static const struct request {
	const char *name;
	unsigned int command;
	__u16 flags;
	enum part_name parts[MAX_PARTS];
} requests[] = {
#define REQUEST(name, command, flags, ...) \
	{ name, RDMA_NLDEV_CMD_STAT_##command, flags, { DEVICE, __VA_ARGS__ } }
	REQUEST("get totals", GET, 0, PORT),
	REQUEST("get status", GET_STATUS, 0, PORT),
	REQUEST("get mode", GET, 0, PORT, QPS, MANUAL),
	REQUEST("get set", GET, 0, PORT, QPS, SET),
	REQUEST("dump sets", GET, NLM_F_DUMP, PORT, QPS),
	REQUEST("get MR", GET, 0, MRS, MR),
	REQUEST("get MR of a port", GET, 0, PORT, MRS, MR),
	REQUEST("dump MRs", GET, NLM_F_DUMP, MRS),
	REQUEST("dump MRs of a port", GET, NLM_F_DUMP, PORT, MRS),
	REQUEST("auto on", SET, 0, PORT, QPS, AUTO, MASK),
	REQUEST("auto off", SET, 0, PORT, QPS, AUTO, NO_MASK),
	REQUEST("bind to a new set", SET, 0, PORT, QPS, MANUAL, FREE_QP),
	REQUEST("bind to the set", SET, 0, PORT, QPS, MANUAL, FREE_QP, SET),
	REQUEST("bind a bound QP", SET, 0, PORT, QPS, MANUAL, BOUND_QP),
	REQUEST("unbind", DEL, 0, PORT, QPS, BOUND_QP, SET),
	REQUEST("unbind a free QP", DEL, 0, PORT, QPS, FREE_QP, SET),
	REQUEST("enable a counter", SET, 0, PORT, LIST),
};

enum flaw { NONE, AS_NOBODY, UNKNOWN_ATTRIBUTE, MISSING, WRONG_VALUE, TOO_SHORT };

static const char * const flaw_names[] = {
	"as it should be", "as nobody", "an unknown attribute", "no", "a wrong", "a short",
};

static __u32 part_value(enum part_name name)
{
	if (name == DEVICE || name == PORT)
		return name == DEVICE ? scene.dut->index : scene.dut->port;
	return parts[name].variable ? *parts[name].variable : parts[name].value;
}

static void put_part(struct nlmsghdr *nlh, enum part_name name, enum flaw flaw)
{
	struct nlattr *list = name == LIST ? mnl_attr_nest_start(nlh, ATTR(STAT_HWCOUNTERS)) : NULL;
	__u32 value = flaw == WRONG_VALUE ? WRONG : part_value(name);

	if (flaw != MISSING)
		mnl_attr_put(nlh, parts[name].type, flaw == TOO_SHORT ? 1 : sizeof(value), &value);
	if (list)
		mnl_attr_nest_end(nlh, list);
}

/* What stands for a number of the scene, or NULL for any other. */
static const char *symbol(unsigned int type, __u64 value)
{
	switch (type) {
	case ATTR(DEV_INDEX):
		return value == scene.dut->index ? "device" : NULL;
	case ATTR(RES_LQPN):
		return value == scene.free_qp ? "free" : value == scene.bound_qp ? "bound" : NULL;
	case ATTR(STAT_COUNTER_ID):
		return value == scene.set ? "set" : "new";
	case ATTR(RES_MRN):
		return value == scene.mr ? "MR" : NULL;
	case ATTR(RES_PID):
		return value == getpid() ? "self" : NULL;
	case ATTR(STAT_HWCOUNTER_ENTRY_VALUE):
		return scene.dut->kind->name ? NULL : "any";
	}
	return NULL;
}

static bool is_nest(unsigned int type)
{
	return type == ATTR(STAT_COUNTER) || type == ATTR(STAT_COUNTER_ENTRY) ||
	       type == ATTR(STAT_HWCOUNTERS) || type == ATTR(STAT_HWCOUNTER_ENTRY) ||
	       type == ATTR(RES_QP) || type == ATTR(RES_QP_ENTRY) ||
	       type == ATTR(RES_MR) || type == ATTR(RES_MR_ENTRY);
}

/* TYPE:LENGTH=VALUE, or TYPE{...}. Each counter gets a line of its own, before its message. */
static void print_attr(FILE *out, const struct nlattr *attr)
{
	unsigned int type = mnl_attr_get_type(attr), size = mnl_attr_get_payload_len(attr);
	char counter[256] = {};
	const struct nlattr *inner;
	__u64 value = 0;

	if (type == ATTR(STAT_HWCOUNTER_ENTRY))
		out = fmemopen(counter, sizeof(counter), "w");
	fprintf(out, " %u%s", type, attr->nla_type & NLA_F_NESTED ? "n" : "");

	if (is_nest(type)) {
		fputs("{", out);
		mnl_attr_for_each_nested(inner, attr)
			print_attr(out, inner);
		fputs(" }", out);
	} else if (type == ATTR(DEV_NAME) || type == ATTR(STAT_HWCOUNTER_ENTRY_NAME)) {
		fprintf(out, "=%s", mnl_attr_get_str(attr));
	} else {
		must(size <= sizeof(value));
		memcpy(&value, mnl_attr_get_payload(attr), size);
		if (symbol(type, value))
			fprintf(out, ":%u=%s", size, symbol(type, value));
		else
			fprintf(out, ":%u=%llu", size, value);
	}

	if (type == ATTR(STAT_HWCOUNTER_ENTRY)) {
		fclose(out);
		transcript_line("counter%s", counter);
	}
}

static int print_message(const struct nlmsghdr *nlh, void *unused)
{
	char text[4096] = {};
	FILE *out = fmemopen(text, sizeof(text), "w");
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, 0)
		print_attr(out, attr);
	fclose(out);
	transcript_line("message %#x, flags %#x:%s", nlh->nlmsg_type, nlh->nlmsg_flags, text);
	return MNL_CB_OK;
}

static int send_request(const struct nlmsghdr *nlh)
{
	return netlink_exchange(NETLINK_RDMA, 4096, nlh, print_message, NULL);
}

static int send_as_nobody(void *nlh)
{
	become_nobody();
	return send_request(nlh);
}

static const struct value *first_optional(const struct nldev_reply *status)
{
	for (unsigned int i = 0; i < status->top.values.count; i++)
		if (status->top.values.at[i].optional)
			return &status->top.values.at[i];
	return NULL;
}

static void print_state(const struct dut *dut)
{
	static struct nldev_reply mode, sets, status;
	const struct value *optional;

	nldev_mode(dut, &mode);
	nldev_sets(dut, &sets);
	nldev_status(dut, &status);
	optional = first_optional(&status);
	transcript_line("then mode %u, mask %u, %u sets, QPs in sets %d%d, optional %d",
			mode.top.mode, mode.top.mask, sets.count, !!set_of(&sets, scene.free_qp),
			!!set_of(&sets, scene.bound_qp), optional && optional->enabled);
}

static struct ibv_qp *counted_qp(struct dut *dut, bool bind, unsigned int events)
{
	struct ibv_qp *qp = qp_create(dut, IBV_QPT_RC, IBV_QPS_RESET);

	if (bind)
		must(!nldev_bind_new(dut, qp->qp_num, &scene.set));
	if (dut->context->device->transport_type != IBV_TRANSPORT_IWARP)
		qp_move(dut, qp, IBV_QPS_RTS);
	if (dut->kind->counter)
		traffic_count(dut, qp, events);
	return qp;
}

static void play(const struct request *request, enum scene_kind kind, enum flaw flaw,
		 enum part_name flawed)
{
	static struct nldev_reply sets;
	struct dut *dut = scene.dut;
	struct ibv_qp *qps[2];
	struct nlmsghdr *nlh;

	scene.set = WRONG;
	qps[0] = counted_qp(dut, false, 1);
	if (kind == AUTO_MODE)
		must(!nldev_auto(dut, RDMA_COUNTER_MASK_QP_TYPE | RDMA_COUNTER_MASK_PID));
	qps[1] = counted_qp(dut, kind == ONE_SET, 2);
	if (!nldev_sets(dut, &sets) && sets.count)
		scene.set = sets.entries->id;
	scene.free_qp = qps[0]->qp_num;
	scene.bound_qp = qps[1]->qp_num;

	nlh = nldev_begin(NULL, request->command, request->flags);
	for (const enum part_name *part = request->parts; *part; part++)
		put_part(nlh, *part, *part == flawed ? flaw : NONE);
	if (flaw == UNKNOWN_ATTRIBUTE)
		mnl_attr_put_u32(nlh, 999, 1);

	transcript_case(dut, "%s, %s, %s%s%s", request->name, scene_names[kind], flaw_names[flaw],
			flawed ? " " : "", parts[flawed].name ?: "");
	transcript_outcome(flaw == AS_NOBODY ? reap(spawn(send_as_nobody, nlh)) :
					       send_request(nlh));
	print_state(dut);

	must(!ibv_destroy_qp(qps[0]) && !ibv_destroy_qp(qps[1]));
	nldev_auto(dut, 0);
	nldev_optional(dut, NULL);
}

/* Stock binds QPs on mlx5 alone. */
static bool is_mlx5(struct dut *dut)
{
	char text[1024];

	return !file_read(text, sizeof(text), "%s", sysfs_path(dut, "../../device", "uevent")) &&
	       strstr(text, "DRIVER=mlx5_core");
}

void transcribe_nldev(struct dut *dut)
{
	enum scene_kind usual = is_mlx5(dut) ? ONE_SET : NO_SET;
	struct nldev_reply reply = {};
	struct ibv_mr *mr = NULL;

	scene = (typeof(scene)){ .dut = dut, .mr = WRONG, .optional = WRONG };
	if (!nldev_status(dut, &reply) && first_optional(&reply))
		scene.optional = first_optional(&reply)->index;
	if (dut->kind == &dut_mlx5_ib) {
		mr = odp_register(dut, 4);
		odp_prefetch(mr, 0, 3);
		must(!nldev_mrs(dut, &reply) && reply.count == 1);
		scene.mr = reply.entries->id;
	}

	for (const struct request *r = requests; r < requests + ARRAY_SIZE(requests); r++) {
		for (enum scene_kind kind = NO_SET; kind <= (usual ? AUTO_MODE : NO_SET); kind++)
			play(r, kind, NONE, END);
		play(r, usual, AS_NOBODY, END);
		play(r, usual, UNKNOWN_ATTRIBUTE, END);
		for (const enum part_name *part = r->parts; *part; part++)
			for (enum flaw flaw = MISSING; flaw <= TOO_SHORT; flaw++)
				play(r, usual, flaw, *part);
	}
	must(!mr || !ibv_dereg_mr(mr));
}
