// SPDX-License-Identifier: GPL-2.0
/* The command line. Options may stand anywhere, but only with a command that uses them. */
#include <ctype.h>
#include <getopt.h>
#include <limits.h>

#include "cmd.h"

#define MIN_INTERVAL	0.01
#define MAX_INTERVAL	86400.0
#define COMMON_OPTIONS	"jp"

struct options options;

static const char usage[] =
	"Usage: rdmastat [show]  [DEV[/PORT]] [INTERVAL [COUNT]]  totals or rates by port\n"
	"       rdmastat jobs    [DEV[/PORT]] [INTERVAL [COUNT]]  the same by job\n"
	"       rdmastat top     [DEV[/PORT]] [INTERVAL [COUNT]]  both, live\n"
	"       rdmastat track   [on|off] [DEV[/PORT]]            counting by job\n"
	"       rdmastat list    [DEV[/PORT]]                     what the counters mean\n"
	"       rdmastat metrics [DEV[/PORT]] [-o FILE]           Prometheus text\n"
	"\n"
	"  -j, --json           print JSON, one line for each report\n"
	"  -p, --pretty         print indented JSON\n"
	"  -a, --all            print every counter, one to a line\n"
	"  -c, --counters LIST  only these counters, separated by commas\n"
	"  -x, --exact          print numbers in full\n"
	"  -s, --sort KEY       by traffic, name, tx, rx, retries, drops, errors, ...\n"
	"  -m, --max-age MS     accept samples up to this old\n"
	"  -g, --cgroup DIR     only the jobs in this cgroup\n"
	"  -d, --depth N        jobs are the cgroups N levels below the root\n"
	"  -t, --tree           list every cgroup, with its descendants' counts included\n"
	"  -n, --no-traffic     track without the steering rules that count mlx5's bytes\n"
	"  -o, --output FILE    replace FILE with the metrics, atomically\n"
	"  -h, --help           print this text\n"
	"\n"
	"A number marked + is a lower bound, one marked ? is stale, and - is not measured.\n"
	"Exit status: 0 success, 1 failure, 2 wrong usage or unknown name,\n"
	"3 no support in the kernel, 4 some values were stale. See rdmastat(8).\n";

static const struct option long_options[] = {
	{ "all", no_argument, NULL, 'a' },
	{ "cgroup", required_argument, NULL, 'g' },
	{ "counters", required_argument, NULL, 'c' },
	{ "depth", required_argument, NULL, 'd' },
	{ "exact", no_argument, NULL, 'x' },
	{ "help", no_argument, NULL, 'h' },
	{ "json", no_argument, NULL, 'j' },
	{ "max-age", required_argument, NULL, 'm' },
	{ "no-traffic", no_argument, NULL, 'n' },
	{ "output", required_argument, NULL, 'o' },
	{ "pretty", no_argument, NULL, 'p' },
	{ "sort", required_argument, NULL, 's' },
	{ "tree", no_argument, NULL, 't' },
	{}
};

static void help(void)
{
	fputs(usage, stdout);
	flush_output();
	exit(EXIT_SUCCESS);
}

static unsigned long whole_number(const char *what, const char *text, unsigned long least)
{
	unsigned long long number;
	char *end;

	number = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || number < least || number > UINT32_MAX)
		errx(EXIT_USAGE, "%s must be a whole number from %lu to %u, not \"%s\"", what,
		     least, UINT32_MAX, brief_escape(text));
	return number;
}

static bool is_decimal(const char *text)
{
	return *text && !text[strspn(text, "0123456789.")];
}

static double interval(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (!is_decimal(text) || *end || seconds < MIN_INTERVAL || seconds > MAX_INTERVAL)
		errx(EXIT_USAGE, "INTERVAL must be from %g to %g seconds, not \"%s\"", MIN_INTERVAL,
		     MAX_INTERVAL, brief_escape(text));
	return seconds;
}

static void add_counters(const char *text)
{
	static const char *names[RDMASTAT_MAX_FILTERS];
	size_t *count = &options.filter.num_names;
	char *rest = need(strdup(text));

	options.filter.names = names;
	while (rest) {
		const char *name = strsep(&rest, ",");
		size_t i = 0;

		while (i < *count && strcmp(names[i], name))
			i++;
		if (i == ARRAY_SIZE(names))
			errx(EXIT_USAGE, "at most %zu counters can be named", i);
		if (i == *count)
			names[(*count)++] = name;
	}
}

static void set_link(const char *text)
{
	const char *slash = strrchr(text, '/');

	options.link = text;
	options.filter.dev_name = need(strndup(text, (slash ?: strchr(text, 0)) - text));
	if (slash)
		options.filter.port = whole_number("PORT", slash + 1, 1);
}

static void set_option(int letter)
{
	switch (letter) {
	case 'a':
		options.all = true;
		break;
	case 'c':
		add_counters(optarg);
		break;
	case 'd':
		options.depth = whole_number("--depth", optarg, 1);
		break;
	case 'g':
		options.filter.cgroup_id = cgroup_id(optarg);
		break;
	case 'h':
		help();
		break;
	case 'p':
		options.pretty = true;
		options.json = true;
		break;
	case 'j':
		options.json = true;
		break;
	case 'm':
		options.filter.flags |= RDMASTAT_FILTER_MAX_AGE;
		options.filter.max_age_ms = whole_number("--max-age", optarg, 0);
		break;
	case 'n':
		options.no_traffic = true;
		break;
	case 'o':
		options.output = optarg;
		break;
	case 's':
		options.sort = optarg;
		break;
	case 't':
		options.tree = true;
		break;
	case 'x':
		options.exact = true;
		break;
	default:
		errx(EXIT_USAGE, "try rdmastat --help");
	}
}

static void parse_operands(const struct command *command, char **word)
{
	if (*word && command->switches && (!strcmp(*word, "on") || !strcmp(*word, "off")))
		options.setting = *word++;
	if (*word && !(command->repeats && is_decimal(*word)))
		set_link(*word++);
	if (*word && command->repeats)
		options.interval = interval(*word++);
	if (*word && command->repeats)
		options.count = whole_number("COUNT", *word++, 1);
	if (*word)
		errx(EXIT_USAGE, "\"%s\" is one argument too many; try rdmastat --help",
		     brief_escape(*word));
}

const struct command *parse_arguments(int argc, char **argv, const struct command *commands)
{
	const struct command *command = commands;
	bool given[UCHAR_MAX + 1] = {};
	int letter;

	while ((letter = getopt_long(argc, argv, "ac:d:g:hjm:no:ps:tx", long_options, NULL)) > 0) {
		set_option(letter);
		given[letter] = true;
	}
	argv += optind;

	if (*argv && !strcmp(*argv, "help"))
		help();
	while (command->name && (!*argv || strcmp(*argv, command->name)))
		command++;
	if (command->name)
		argv++;
	else
		command = commands;

	for (const struct option *option = long_options; option->name; option++) {
		if (given[option->val] && !strchr(COMMON_OPTIONS, option->val) &&
		    !strchr(command->options, option->val))
			errx(EXIT_USAGE, "--%s does not apply to \"%s\"", option->name,
			     command->name);
	}
	if (options.tree && options.depth)
		errx(EXIT_USAGE, "--tree and --depth exclude each other");
	if (options.sort)
		sort_number(options.sort);
	parse_operands(command, argv);
	return command;
}
