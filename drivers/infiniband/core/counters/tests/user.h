/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a user can do with a mock: read its files and send "rdma statistic" requests.
 *
 * A result is a value or a negative errno. -ENOENT says that there is no such file or
 * set, and -ENODATA that a good reply does not list the counter.
 */
#ifndef _RDMA_COUNTERS_USER_H
#define _RDMA_COUNTERS_USER_H

#include "mock.h"

/* In place of a port number: the device's own directory. */
#define USER_DEVICE (-1)
/* In place of a set id: the port's totals or, to bind to, a new set. */
#define USER_NO_SET 0

s64 user_read(struct mock *mock, int port, const char *dir, const char *name);
s64 user_file(struct mock_bank *bank, enum mock_field field);
void user_lifespan(struct mock *mock, int port, unsigned int ms);

s64 user_stat(struct mock *mock, u32 port, u32 set, const char *name);
s64 user_set(struct mock_bank *bank, u32 set, enum mock_field field);

static inline s64 user_total(struct mock_bank *bank, enum mock_field field)
{
	return user_set(bank, USER_NO_SET, field);
}

int user_bind(struct mock_qp *qp, u32 port, u32 set);
int user_unbind(struct mock_qp *qp, u32 set);
int user_auto(struct mock *mock, u32 port, u32 mask);
int user_optional(struct mock *mock, u32 port, unsigned long indexes, u32 auto_mask);

u32 user_set_of(struct mock_qp *qp);
struct mock_qp *user_qp_in_new_set(struct mock *mock, u32 port);

/**
 * struct user_reader - another process, which reads one file once
 * @bank: whose file
 * @field: which one
 * @task: the process
 * @done: it has its result
 * @result: of user_file()
 */
struct user_reader {
	struct mock_bank *bank;
	enum mock_field field;
	struct task_struct *task;
	struct completion done;
	s64 result;
};

struct user_reader *user_reader_start(struct mock_bank *bank, enum mock_field field);
s64 user_reader_result(struct user_reader *reader);

#endif /* _RDMA_COUNTERS_USER_H */
