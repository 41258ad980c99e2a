// SPDX-License-Identifier: GPL-2.0
/* Memory, lists and time. */
#include <stdarg.h>
#include <time.h>

#include "cmd.h"

void *need(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *zeroed(size_t count, size_t size)
{
	return need(calloc(count ?: 1, size));
}

char *format(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	if (vasprintf(&text, fmt, args) < 0)
		text = NULL;
	va_end(args);
	return need(text);
}

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

void flush_output(void)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
}

void list_add(struct list *list, void *item)
{
	/* The array is full whenever the count is a power of two. */
	if (!(list->count & (list->count - 1)))
		list->at = need(reallocarray(list->at, 2 * list->count ?: 1, sizeof(item)));
	list->at[list->count++] = item;
}

void list_free(struct list *list, void (*free_item)(void *item))
{
	void *item;

	for_each(item, list)
		free_item(item);
	free(list->at);
	*list = (struct list){};
}

/* In place of free(), for a list or tree that does not own its items. */
void keep(void *item)
{
}
