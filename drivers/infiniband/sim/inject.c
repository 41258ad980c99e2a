// SPDX-License-Identifier: GPL-2.0
/*
 * The file "inject": split a line into an event, and hand it to the model.
 *
 * A model takes the keys that it knows out of the event. Whatever is left, or
 * was malformed, fails rdma_sim_event_check() before anything has been counted.
 */
#include <linux/export.h>
#include <linux/string.h>

#include "common.h"

/**
 * rdma_sim_take_text() - take a key out of an event
 * @event: the event
 * @key: the key
 *
 * Return: Its value, or NULL if it is absent.
 */
const char *rdma_sim_take_text(struct rdma_sim_event *event, const char *key)
{
	for (int i = 0; i < event->nr_args; i++) {
		const char *value = event->args[i].value;

		if (!strcmp(event->args[i].key, key)) {
			event->args[i] = event->args[--event->nr_args];
			return value;
		}
	}
	return NULL;
}
EXPORT_SYMBOL_GPL(rdma_sim_take_text);

static int parse_number(const char *text, u64 *number)
{
	return kstrtou64(text, str_has_prefix(text, "0x") ? 16 : 10, number);
}

/**
 * rdma_sim_take() - take a key with a numeric value out of an event
 * @event: the event; marked as malformed if the value is no number up to @max
 * @key: the key
 * @absent: the default
 * @max: the largest value allowed
 *
 * Return: Its value, or @absent.
 */
u64 rdma_sim_take(struct rdma_sim_event *event, const char *key, u64 absent, u64 max)
{
	const char *text = rdma_sim_take_text(event, key);
	u64 value;

	if (!text)
		return absent;
	if (!parse_number(text, &value) && value <= max)
		return value;
	event->error = -EINVAL;
	return absent;
}
EXPORT_SYMBOL_GPL(rdma_sim_take);

/**
 * rdma_sim_event_check() - check that all of an event was understood
 * @sim: the function, for the log
 * @event: the event, after the model has taken what it knows
 *
 * Return: 0 or -EINVAL.
 */
int rdma_sim_event_check(struct rdma_sim *sim, const struct rdma_sim_event *event)
{
	if (event->nr_args)
		return rdma_sim_error(sim, -EINVAL, "%s: unknown or repeated key %s",
				      event->target, event->args[0].key);
	if (event->error)
		return rdma_sim_error(sim, -EINVAL, "%s: a value is malformed or too large",
				      event->target);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_sim_event_check);

static int inject_line(struct rdma_sim *sim, char *line)
{
	struct rdma_sim_event event = { .target = rdma_sim_word(&line), .number = U64_MAX };
	char *word = rdma_sim_word(&line);

	if (word && !parse_number(word, &event.number))
		word = rdma_sim_word(&line);

	for (; word; word = rdma_sim_word(&line)) {
		if (!strchr(word, '='))
			return rdma_sim_error(sim, -EINVAL, "%s is not KEY=VALUE", word);
		if (event.nr_args == ARRAY_SIZE(event.args))
			return rdma_sim_error(sim, -EINVAL, "more than %u keys", event.nr_args);
		event.args[event.nr_args].key = strsep(&word, "=");
		event.args[event.nr_args++].value = word;
	}
	return sim->model->inject(sim, &event);
}

const struct rdma_sim_file rdma_sim_inject_file = { "inject", .line = inject_line };
