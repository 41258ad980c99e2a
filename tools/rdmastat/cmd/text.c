// SPDX-License-Identifier: GPL-2.0
/* Names and numbers as text. */
#include "cmd.h"

/*
 * Others choose the names of devices and cgroups, so these reach every kind of
 * output as printable ASCII. Names that differ stay different, and the shell's
 * printf %b gives the bytes back.
 */
char *escape(const char *text)
{
	char *escaped = zeroed(4 * strlen(text) + 1, 1), *end = escaped;

	for (const unsigned char *at = (const void *)text; *at; at++) {
		if (*at == '\\')
			end = stpcpy(end, "\\\\");
		else if (*at < ' ' || *at > '~')
			end += sprintf(end, "\\x%02x", *at);
		else
			*end++ = *at;
	}
	return need(realloc(escaped, end - escaped + 1));
}

/* The result lasts for three more calls. */
const char *brief_escape(const char *text)
{
	static char *ring[4];
	static unsigned int next;
	char **slot = &ring[next++ % ARRAY_SIZE(ring)];

	free(*slot);
	*slot = escape(text);
	return *slot;
}

char *link_name(const struct rdmastat_record *record)
{
	if (record->scope == RDMASTAT_SCOPE_DEVICE)
		return escape(record->dev_name);
	return format("%s/%u", brief_escape(record->dev_name), record->port);
}

/* Three significant digits, and a decimal prefix. */
static struct cell scaled(double value, enum rdmastat_unit unit, bool whole)
{
	static const char * const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	bool bytes = unit == RDMASTAT_UNIT_BYTES;
	struct cell cell;
	size_t power;
	int decimals;

	for (power = 0; value >= 999.5 && power < ARRAY_SIZE(prefixes) - 1; power++)
		value /= 1000;
	decimals = (whole && !power) || !value ? 0 : (value < 99.95) + (value < 9.995);
	snprintf(cell.text, sizeof(cell.text), "%.*f%s%s%s", decimals, value, bytes ? " " : "",
		 prefixes[power], bytes ? "B" : "");
	return cell;
}

struct cell decimal(uint64_t count)
{
	struct cell cell;

	snprintf(cell.text, sizeof(cell.text), "%ju", (uintmax_t)count);
	return cell;
}

struct cell count_text(uint64_t count, enum rdmastat_unit unit)
{
	return options.exact ? decimal(count) : scaled(count, unit, true);
}

struct cell rate_text(double rate, enum rdmastat_unit unit)
{
	struct cell cell;

	if (!options.exact)
		return scaled(rate, unit, false);
	snprintf(cell.text, sizeof(cell.text), "%.2f", rate);
	return cell;
}

const char *unit_name(enum rdmastat_unit unit)
{
	static const char * const names[] = {
		[RDMASTAT_UNIT_UNSTATED] = "unstated", [RDMASTAT_UNIT_EVENTS] = "events",
		[RDMASTAT_UNIT_PACKETS] = "packets", [RDMASTAT_UNIT_BYTES] = "bytes",
		[RDMASTAT_UNIT_TICKS] = "ticks",
	};

	return unit < ARRAY_SIZE(names) ? names[unit] : "unknown";
}

const char *kind_name(enum rdmastat_kind kind)
{
	static const char * const names[] = {
		[RDMASTAT_KIND_TOTAL] = "total", [RDMASTAT_KIND_SATURATING] = "saturating",
		[RDMASTAT_KIND_GAUGE] = "gauge",
	};

	return kind < ARRAY_SIZE(names) ? names[kind] : "unknown";
}

const char *tracking_name(enum rdmastat_tracking tracking)
{
	static const char * const names[] = {
		[RDMASTAT_TRACKING_UNSUPPORTED] = "unsupported", [RDMASTAT_TRACKING_OFF] = "off",
		[RDMASTAT_TRACKING_ON] = "on",
	};

	return names[tracking];
}
