// SPDX-License-Identifier: GPL-2.0
/*
 * The objects that the firmware owns, under the ids that the driver chose.
 */
#include "mlx4_sim.h"

/* Returns @size zeroed bytes, or NULL if the id is taken or memory is short. */
void *mlx4_sim_add(struct mlx4_sim *fn, enum mlx4_sim_kind kind, unsigned long id, size_t size)
{
	void *object __free(kfree) = kzalloc(size, GFP_KERNEL);

	if (!object || xa_insert(&fn->objects[kind], id, object, GFP_KERNEL))
		return NULL;
	fn->sim.objects[kind]++;
	return_ptr(object);
}

bool mlx4_sim_del(struct mlx4_sim *fn, enum mlx4_sim_kind kind, unsigned long id)
{
	void *object = xa_erase(&fn->objects[kind], id);

	if (!object)
		return false;
	kfree(object);
	fn->sim.objects[kind]--;
	return true;
}

void mlx4_sim_del_all(struct mlx4_sim *fn)
{
	unsigned long id;
	void *object;

	for (int kind = 0; kind < MLX4_SIM_NR_KINDS; kind++)
		xa_for_each(&fn->objects[kind], id, object)
			mlx4_sim_del(fn, kind, id);
}

/* For kinds of which the model keeps nothing but the id. */
int mlx4_sim_hand_over(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long kind)
{
	return mlx4_sim_add(fn, kind, cmd->modifier, 1) ? MLX4_SIM_OK : MLX4_SIM_BAD_STATE;
}

int mlx4_sim_take_back(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long kind)
{
	return mlx4_sim_del(fn, kind, cmd->modifier) ? MLX4_SIM_OK : MLX4_SIM_BAD_STATE;
}

int mlx4_sim_use(struct mlx4_sim *fn, struct mlx4_sim_cmd *cmd, unsigned long kind)
{
	return mlx4_sim_find(fn, kind, cmd->modifier) ? MLX4_SIM_OK : MLX4_SIM_BAD_STATE;
}
