// SPDX-License-Identifier: GPL-2.0
/*
 * How many sources unprivileged users may hold through their watches.
 *
 * One user gets an eighth of what a device has for a slot, and all of them
 * together half, since one person may have many user ids. The charge is the
 * source's: it lasts for as long as the queue holds on to that, watched or not.
 */
#include <linux/slab.h>

#include "engine.h"

#define USER_SHARE	8
#define ALL_USERS_SHARE	2

/**
 * struct rdma_stat_account - what a user holds in one slot of a device
 * @node: in the device's list, while the user holds anything
 * @uid: the user
 * @slot: the slot
 * @sources: how many
 */
struct rdma_stat_account {
	struct hlist_node node;
	kuid_t uid;
	unsigned int slot;
	unsigned int sources;
};

/* Nests inside the lock of a port. */
static DEFINE_SPINLOCK(accounts_lock);

static unsigned int group_capacity(const struct rdma_stat_group *group)
{
	if (group->table->capacity)
		return group->table->capacity(group->port->stats->device);
	return STAT_MAX_SOURCES;
}

/* Charge @uid for one source; with @force, even past the limits. */
struct rdma_stat_account *stat_quota_charge(struct rdma_stat_group *group, kuid_t uid, bool force)
{
	struct rdma_stat_account *spare __free(kfree) = kzalloc(sizeof(*spare), GFP_KERNEL_ACCOUNT);
	struct hlist_head *accounts = &group->port->stats->accounts;
	struct rdma_stat_account *account, *own = spare;
	unsigned int capacity = group_capacity(group);
	unsigned int total = 0;

	if (!spare)
		return ERR_PTR(-ENOMEM);

	spin_lock(&accounts_lock);
	hlist_for_each_entry(account, accounts, node) {
		if (account->slot != group->table->slot)
			continue;
		total += account->sources;
		if (uid_eq(account->uid, uid))
			own = account;
	}
	if (!force && (own->sources >= DIV_ROUND_UP(capacity, USER_SHARE) ||
		       total >= capacity / ALL_USERS_SHARE)) {
		own = ERR_PTR(-ENOSPC);
	} else if (!own->sources++) {
		own->uid = uid;
		own->slot = group->table->slot;
		hlist_add_head(&no_free_ptr(spare)->node, accounts);
	}
	spin_unlock(&accounts_lock);
	return own;
}

void stat_quota_release(struct rdma_stat_account *account)
{
	if (!account)
		return;

	spin_lock(&accounts_lock);
	if (!--account->sources) {
		hlist_del(&account->node);
		kfree(account);
	}
	spin_unlock(&accounts_lock);
}
