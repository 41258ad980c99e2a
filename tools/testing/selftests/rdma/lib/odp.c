// SPDX-License-Identifier: GPL-2.0
/* On-demand-paging regions, and the three things that their counters count. */
#include <sys/mman.h>

#include "odp.h"
#include "sim.h"

static size_t bytes(size_t pages)
{
	return pages * getpagesize();
}

struct ibv_mr *odp_register(struct dut *dut, size_t pages)
{
	void *start = mmap(NULL, bytes(pages), PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct ibv_mr *mr;

	must(start != MAP_FAILED);
	verbs_open(dut);
	mr = ibv_reg_mr(dut->pd, start, bytes(pages),
			IBV_ACCESS_ON_DEMAND | IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
	must(mr);
	return mr;
}

void odp_fault(struct dut *dut, struct ibv_mr *mr, size_t first, size_t pages)
{
	sim_inject(dut, "fault %u address=%p length=%zu", mr->rkey, mr->addr + bytes(first),
		   bytes(pages));
}

void odp_prefetch(struct ibv_mr *mr, size_t first, size_t pages)
{
	struct ibv_sge range = { (uintptr_t)mr->addr + bytes(first), bytes(pages), mr->lkey };

	errno = ibv_advise_mr(mr->pd, IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE,
			      IBV_ADVISE_MR_FLAG_FLUSH, &range, 1);
	must(!errno);
}

void odp_invalidate(struct ibv_mr *mr, size_t first, size_t pages)
{
	must(!madvise(mr->addr + bytes(first), bytes(pages), MADV_DONTNEED));
}
