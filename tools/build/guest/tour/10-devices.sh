# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

heading "Linux $(uname -r), $KERNEL. rxe and siw are real; the adapters are models."
show 'rdma link show'
