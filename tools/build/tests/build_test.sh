#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The build refuses a kernel tree that the series does not fit, and spoils nothing.
#
# Each case copies the build scripts into a project of its own, whose series and
# kernel tree are a few lines long.

here=$(realpath "$(dirname "$0")")
# shellcheck source=../../testing/selftests/rdma/lib/test.sh
. "$here/../../testing/selftests/rdma/lib/test.sh"

core=drivers/infiniband/core

setup()
{
	cd "$scratch" || return
	mkdir -p project/tools "project/patches/$core" "project/$core" "linux/$core"
	cp -r "$here/.." project/tools/build
	cp "$here"/../../../{Kconfig,MAINTAINERS} project

	printf 'VERSION = 6\nPATCHLEVEL = 12\nSUBLEVEL = 7\nmrproper:\n' > linux/Makefile
	touch linux/{MAINTAINERS,drivers/infiniband/Kconfig} "linux/$core/old.c"
	echo 'int first;' > "linux/$core/a.c"
	printf 'int kept;\n\n/* Goes too. */\nint gone(void)\n{\n}\n' > "linux/$core/b.c"

	echo "$core/old.c" > project/patches/replaced
	echo 'int ours;' > "project/$core/new.c"
	printf -- '--- a\n+++ b\n@@ -1 +1,2 @@\n int first;\n+int hook;\n' \
		> "project/patches/$core/a.c.patch"
	echo gone > "project/patches/$core/b.c.drop"
	export KSRC=$scratch/linux
}

build()
{
	project/tools/build/source && project/tools/build/kernel patched
}

# refused TEXT: the build fails with TEXT, and neither tree has taken a hook.
refused()
{
	cp -a linux before
	expect_failure "$1" build
	diff -r before linux
	[ ! -d project/build/source ] || diff -r before project/build/source
	[ ! -e project/build/patched ]
}

test_fitting_tree_is_staged()
{
	project/tools/build/source 2> /dev/null
	project/tools/build/stage "$scratch/stage"
	expect_eq "$(cat "stage/$core"/{a,b,new}.c)" $'int first;\nint hook;\nint kept;\n\nint ours;'
}

test_hooks_for_some_releases()
{
	local side

	for side in before-7 since-7 before-10 since-10; do
		printf -- '--- a\n+++ b\n@@ -0,0 +1 @@\n+%s\n' $side \
			> "project/patches/$core/c.c.$side.patch"
	done
	cp "project/patches/$core"/{c.c,absent.c}.since-10.patch
	echo stock > "linux/$core/c.c"
	project/tools/build/source 2> /dev/null
	project/tools/build/stage "$scratch/stage"
	expect_eq "$(xargs < "stage/$core/c.c")" 'since-7 before-10 stock'
}

test_hook_without_its_context()
{
	echo 'int other;' > "linux/$core/a.c"
	refused "$core/a.c of Linux 6.12.7"
}

test_definition_missing()
{
	echo 'int kept;' > "linux/$core/b.c"
	refused "$core/b.c of Linux 6.12.7: it does not define gone"
}

test_replaced_file_missing()
{
	rm "linux/$core/old.c"
	refused "$core/old.c of Linux 6.12.7"
}

test_our_file_already_there()
{
	touch "linux/$core/new.c"
	refused "$core/new.c of Linux 6.12.7"
}

test_other_release()
{
	sed -i 's/= 12/= 6/' linux/Makefile
	refused "Makefile: this is Linux 6.6.7"
}

test_not_a_kernel()
{
	rm -r linux/drivers
	refused "is not a Linux source tree"
}

run_cases "$@"
