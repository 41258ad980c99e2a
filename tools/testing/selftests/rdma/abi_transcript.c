// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: abi_transcript [DEV/PORT]
 *
 * Print what this kernel answers on one port, or on each kind of device that the
 * guest has. tools/build/abi-compare lays that beside stock's answers.
 */
#include "lib/transcript.h"

static void transcribe(struct dut *dut)
{
	transcribe_nldev(dut);
	transcribe_verbs(dut);
	/* Now the files have something to show, and no lifespan hides it. */
	sleep_ms(50);
	transcribe_sysfs(dut);
}

int main(int argc, char **argv)
{
	static const struct dut_kind * const kinds[] = {
		&dut_mlx5_ib, &dut_mlx5_roce, &dut_mlx4_ib, &dut_mlx4_roce, &dut_rxe, &dut_siw,
	};
	struct dut dut;

	if (argc > 1) {
		dut_attach(&dut, argv[1]);
		transcribe(&dut);
		return 0;
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(kinds); i++) {
		dut_provide(&dut, kinds[i]);
		transcribe(&dut);
	}
	return 0;
}
