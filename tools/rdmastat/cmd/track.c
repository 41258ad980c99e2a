// SPDX-License-Identifier: GPL-2.0
/* rdmastat track: show or change whether each port counts by cgroup. */
#include "cmd.h"

struct outcome {
	enum rdmastat_tracking tracking;
	struct rdmastat_track_result result;
	bool changed;
	const char *error;
};

static struct outcome apply(const struct rdmastat_record *port, const char *link)
{
	struct outcome outcome = { port->tracking, { .missed_qps = port->missed_qps } };
	bool on = options.setting && !strcmp(options.setting, "on");
	uint32_t flags = on ? RDMASTAT_TRACK_ON : 0;
	int err;

	/* A port that cannot is an error only for whoever named it. */
	if (!options.setting || (port->tracking == RDMASTAT_TRACKING_UNSUPPORTED && !options.link))
		return outcome;

	if (options.no_traffic)
		flags |= RDMASTAT_TRACK_NO_TRAFFIC;
	err = rdmastat_track(connection(), port->dev_index, port->port, flags, &outcome.result);
	if (err) {
		outcome.error = kernel_error(err);
		warnx("%s: cannot turn tracking %s: %s", link, options.setting, outcome.error);
	} else {
		outcome.tracking = on ? RDMASTAT_TRACKING_ON : RDMASTAT_TRACKING_OFF;
		outcome.changed = true;
	}
	return outcome;
}

static void add_json(struct json_object *array, const struct rdmastat_record *port,
		     const struct outcome *outcome)
{
	struct json_object *object = json_child(array, NULL, json_type_object);

	if (outcome->error)
		json_set(object, "error", need(json_object_new_string(outcome->error)));
	json_set_link(object, port);
	json_set(object, "tracking", json_text(tracking_name(outcome->tracking)));
	json_set_count(object, "missed_qps", outcome->result.missed_qps);
	if (outcome->changed)
		json_set_count(object, "moved_qps", outcome->result.moved_qps);
}

static void add_line(struct libscols_table *table, const char *link, const struct outcome *outcome)
{
	table_cell(table, 0, "%s", link);
	table_cell(table, 1, "%s", tracking_name(outcome->tracking));
	table_cell(table, 2, "%s", decimal(outcome->result.missed_qps).text);
	if (outcome->changed)
		table_cell(table, 3, "%s", decimal(outcome->result.moved_qps).text);
}

int track_command(void)
{
	struct json_object *report = need(json_object_new_object());
	struct json_object *array = json_child(report, "ports", json_type_array);
	struct libscols_table *table = table_create();
	bool failed = false, changed = false;
	struct rdmastat_snapshot *ports;

	if (options.no_traffic && strcmp(options.setting ?: "", "on"))
		errx(EXIT_USAGE, "--no-traffic applies to \"track on\" only");
	ports = chosen_ports();

	table_column(table, "PORT", 0);
	table_column(table, "TRACKING", 0);
	table_column(table, "MISSED", SCOLS_FL_RIGHT);
	if (options.setting)
		table_column(table, "MOVED", SCOLS_FL_RIGHT);
	for (size_t i = 0; i < ports->num_records; i++) {
		char *link = link_name(ports->records[i]);
		struct outcome outcome = apply(ports->records[i], link);

		failed |= !!outcome.error;
		changed |= outcome.changed;
		if (options.json)
			add_json(array, ports->records[i], &outcome);
		else
			add_line(table, link, &outcome);
		free(link);
	}
	rdmastat_free_snapshot(ports);

	table_print(table);
	json_finish(report);
	if (options.setting && !strcmp(options.setting, "on") && !changed && !failed)
		errx(EXIT_FAILURE, "there is no port that can count by job");
	return failed;
}
