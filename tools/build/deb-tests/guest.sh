#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The life of the packages on a Debian host. Each boot runs the cases of one stage,
# in the order of their names, and a case builds on what those before it left.

export KSFT_DIR=/mnt DEBIAN_FRONTEND=noninteractive PATH=/mnt:$PATH
# shellcheck source=tools/testing/selftests/rdma/lib/test.sh
. /mnt/test.sh

kver=$(uname -r)
package=rdma-counters-modules-$kver
modules=/lib/modules/$kver
counters=/sys/class/infiniband/rxe0/ports/1/hw_counters
metrics=/var/lib/prometheus/node-exporter/rdmastat.prom

# install_modules unsigned|signed
install_modules()
{
	dpkg -i /mnt/"$1/$package"_*.deb
}

# What decides which modules the next boot loads.
next_boot()
{
	cksum "$modules"/modules.{dep,alias,symbols} "/boot/initrd.img-$kver"
	find "$modules/" -path '*/rdma-counters/*'
}

# With their addresses, which a reload would change.
loaded_modules()
{
	cut -d' ' -f1,6 /proc/modules
}

# expect_refusal MESSAGE unsigned|signed
expect_refusal()
{
	local before

	before=$(next_boot)
	expect_failure "$1" install_modules "$2"
	expect_eq "$(next_boot)" "$before"
}

# foreign_module STOCK NAME: a copy of a stock module plays an out-of-tree one.
foreign_module()
{
	install -D "$(modinfo -n "$1")" "$modules/extra/$2.ko.xz"
	defer rm -rf "$modules/extra"
}

# load_all TAINT: ib_core and all that depend on it in Debian's kernel load.
load_all()
{
	local names

	mapfile -t names < /root/dependents
	[ ${#names[@]} -ge 30 ]
	modprobe -a "${names[@]}"
	expect_eq "$(cut -d' ' -f1 /proc/modules | grep -cxFf /root/dependents)" ${#names[@]}
	expect_eq "$(< /sys/module/ib_core/taint)" "$1"
	expect_eq "$(dmesg | grep -E 'disagrees about|Unknown symbol|no symbol version')" ''
}

# 100 messages of 4 KiB each way.
move_data()
{
	local gid pingpong before server

	gid=$(eventually grep -l :ffff: "$counters"/../gids/?)
	pingpong=(timeout 300 ibv_rc_pingpong -d rxe0 -g "${gid##*/}" -s 4096 -n 100)
	before=$(< $counters/rdma_recvs)
	"${pingpong[@]}" &
	server=$!
	eventually sh -c 'ss -Hltn sport 18515 | grep -q .'
	"${pingpong[@]}" 127.0.0.1
	wait $server
	sleep 0.1
	expect_eq $(($(< $counters/rdma_recvs) - before)) 200
}

# tracking DEVICE STATE
tracking()
{
	rdmastat track "$1" | grep -qE "^$1/1 +$2 "
}

job_has_received()
{
	awk '/^rdmastat_job_receive_bytes_total.*unit:stage.service/ { bytes = $NF }
	     END { exit bytes < 200 * 4096 }' $metrics
}

settled()
{
	udevadm settle && ! systemctl list-jobs | grep -q rdmastat
}

reload_rxe()
{
	rdma link delete rxe0
	rmmod rdma_rxe
	modprobe rdma_rxe
	rdma link add rxe0 type rxe netdev rxenet
	eventually settled
}

test_kernel_install()
{
	dpkg -i /mnt/kernel.deb
	grep -F /ib_core.ko "$modules/modules.dep" | sed -e 's/\.ko.*//' -e 's|.*/||' |
		tr - _ > /root/dependents
}

# Each step runs depmod, which takes minutes under emulation if it reads every module.
test_stock_0_drop_unrelated_drivers()
{
	cd "$modules/kernel"
	rm -rf sound fs/{bcachefs,btrfs,ceph,f2fs,gfs2,ocfs2,xfs} net/{bluetooth,mac80211}
	cd drivers
	rm -rf accel bluetooth comedi gpu hid hwmon iio input md media mtd platform staging usb \
		net/{can,usb,wireless}
	depmod
	cksum "$modules"/modules.{dep,alias,symbols} > /root/stock-index
}

test_stock_1_refuses_another_kernel_version()
{
	sed "/^Package: linux-image-$kver\$/,/^\$/s/^Version: .*/&+b1/" /var/lib/dpkg/status \
		> "$scratch/status"
	expect_failure "Depends: linux-image-$kver (= " \
		apt-get -s -o Dir::State::status="$scratch/status" install /mnt/unsigned/*.deb
}

test_stock_1_refuses_ofed()
{
	install /bin/true /usr/bin/ofed_info
	defer rm /usr/bin/ofed_info
	expect_refusal 'OFED is installed' unsigned
}

test_stock_1_refuses_a_module_named_like_ours()
{
	foreign_module dummy ib_core
	expect_refusal "$modules/extra/ib_core.ko.xz" unsigned
}

test_stock_1_refuses_a_module_that_uses_ours()
{
	foreign_module nvme-rdma peer-memory
	expect_refusal "$modules/extra/peer-memory.ko.xz" unsigned
}

test_stock_2_installs_and_unloads_nothing()
{
	local loaded

	foreign_module dummy unrelated
	devices-up rxe
	loaded=$(loaded_modules)
	expect_in "$(apt-get -y install /mnt/unsigned/*.deb 2>&1 | tee /dev/stderr)" 'Reboot to use'
	expect_eq "$(dpkg --audit)" ''
	expect_eq "$(grep -vxFf <(loaded_modules) <<< "$loaded")" ''
	move_data
	expect_failure series rdmastat
}

test_stock_3_contents()
{
	expect_eq "$(dpkg -L "$package" | grep -E '(_sim|_kunit)\.ko')" ''
	expect_in "$(lsinitramfs "/boot/initrd.img-$kver")" rdma-counters/drivers/infiniband/core/ib_core.ko
	ls /usr/share/man/man8/rdmastat.8.gz /usr/share/bash-completion/completions/rdmastat
}

test_ours_1_every_dependent_loads()
{
	load_all OE
}

test_ours_2_counts_traffic()
{
	local bytes

	devices-up rxe
	move_data
	bytes=$(< $counters/rdma_rx_bytes)
	[[ $bytes -ge $((200 * 4096)) && $bytes -le $((220 * 4096)) ]]
	expect_in "$(rdma statistic show link rxe0/1)" "rdma_rx_bytes $bytes "
	expect_in "$(rdmastat --exact rxe0)" " $bytes "
}

test_ours_3_units_are_off()
{
	eventually settled
	tracking rxe0 off
	expect_failure inactive systemctl is-active rdmastat-metrics.timer
	[ ! -e $metrics ]
}

test_ours_4_tracking_of_one_device()
{
	systemctl enable rdmastat-track@rxe0
	ip link add othernet type dummy
	rdma link add other0 type rxe netdev othernet
	eventually settled
	tracking other0 off
	rdma link delete other0
	reload_rxe
	tracking rxe0 on
	systemctl disable rdmastat-track@rxe0
	reload_rxe
	tracking rxe0 off
}

test_ours_5_tracking_of_all_devices()
{
	systemctl enable rdmastat-track@
	reload_rxe
	tracking rxe0 on
	rdmastat track off
	rdma dev set rxe0 name renamed-0
	defer rdma dev set renamed-0 name rxe0
	eventually tracking renamed-0 on
}

test_ours_6_metrics()
{
	move_data
	systemctl enable --now rdmastat-metrics.timer
	eventually job_has_received
	expect_eq "$(stat -c %a $metrics)" 644
}

test_ours_7_refusals_under_lockdown()
{
	echo integrity > /sys/kernel/security/lockdown
	expect_refusal 'ours are unsigned' unsigned
	expect_refusal 'does not trust the key' signed
}

test_ours_8_removal_unloads_nothing()
{
	local loaded

	loaded=$(loaded_modules)
	apt-get -y remove "$package"
	expect_eq "$(grep -vxFf <(loaded_modules) <<< "$loaded")" ''
	move_data
}

test_removed_1_stock_is_back()
{
	[ ! -e "$modules/updates" ]
	expect_eq "$(cksum "$modules"/modules.{dep,alias,symbols})" "$(< /root/stock-index)"
	expect_eq "$(dpkg --verify "linux-image-$kver" | grep -v ^missing)" ''
	load_all ''
	devices-up rxe
	move_data
	[ ! -e $counters/rdma_rx_bytes ]
}

test_removed_2_no_stale_metrics()
{
	eventually test ! -e $metrics
}

test_removed_3_enforcement_takes_only_signed_modules()
{
	expect_refusal 'ours are unsigned' unsigned
	install_modules signed
}

test_signed_1_every_dependent_loads()
{
	load_all O
}

test_signed_2_units_outlast_a_reboot()
{
	devices-up rxe
	eventually tracking rxe0 on
	move_data
	eventually job_has_received
}

test_signed_3_purge_leaves_nothing()
{
	systemctl disable rdmastat-track@
	apt-get -y purge "$package" rdmastat librdmastat1 librdmastat-dev
	expect_failure inactive systemctl is-active rdmastat-metrics.timer
	expect_eq "$(find /etc /usr /boot -name '*rdmastat*' -o -name '*rdma-counters*')" ''
	expect_eq "$(lsinitramfs "/boot/initrd.img-$kver" | grep rdma-counters)" ''
}

run_cases "$@"
