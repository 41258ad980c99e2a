# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the build scripts share.

set -euo pipefail

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$top/build
pristine=$build/source
# shellcheck disable=SC2034
selftests=$top/tools/testing/selftests/rdma
export KSFT_DIR=$pristine/tools/testing/selftests

say()
{
	printf '== %s\n' "$*" >&2
}

die()
{
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

# kernel_version TREE
kernel_version()
{
	awk '$1 == "VERSION" { v = $3 } $1 == "PATCHLEVEL" { p = $3 }
	     $1 == "SUBLEVEL" { print v "." p "." $3; exit }' "$1/Makefile"
}

# uncommented FILE: the lines that are neither blank nor a comment.
uncommented()
{
	grep -v -e '^#' -e '^$' "$1" || true
}

# own_files: what we lay over the kernel tree, at kernel paths.
own_files()
{
	(cd "$top" && find . -type f \( -path './drivers/*' -o -path './include/*' \
		-o -path './Documentation/*' -o -path './tools/testing/*' \
		-o -path './tools/rdmastat/*' \) -printf '%P\n' \
		-o -path ./build -prune -o -path ./.git -prune | sort)
}

# hooks: the files of patches/ that apply to build/source. PATH.before-N.patch and
# PATH.since-N.patch are for the releases on one side of Linux 6.12.N.
hooks()
{
	find "$top/patches" \( -name '*.patch' -o -name '*.drop' \) -printf '%P\n' | sort |
		awk -F '[-.]' -v sublevel="$(kernel_version "$pristine" | cut -d. -f3)" \
			'$(NF - 2) != (sublevel < $(NF - 1) ? "since" : "before")'
}

# hooked_files: the files that patches/ changes.
hooked_files()
{
	hooks | sed -E 's/(\.(before|since)-[0-9]+)?\.[a-z]*$//' | sort -u
}

misfit()
{
	die "the series does not fit $1 of Linux $(kernel_version "$pristine"): $2"
}

# apply_hook PATH FILE HOOK: patch FILE, a copy of PATH, with patches/HOOK.
apply_hook()
{
	local log

	log=$(patch --force --fuzz=0 --no-backup-if-mismatch --reject-file=- \
		"$2" "$top/patches/$3") || misfit "$1" "patches/$3: $(grep -m1 FAILED <<< "$log")"
}

# hook_base PATH FILE: write to FILE what patches/PATH.patch applies to, which is PATH
# without what PATH.drop names and with the hooks for this release.
hook_base()
{
	local base=$pristine/$1 names=$top/patches/$1.drop absent hook

	[ ! -f "$top/$1" ] || base=$top/$1
	[ -f "$base" ] || misfit "$1" "no such file"
	install -Dm644 "$base" "$2"
	if [ -f "$names" ]; then
		absent=$(ctags-universal --language-force=C --kinds-C=defgpsv --excmd=number \
			--fields=+neK -f - "$2" |
			awk -v out="$2.new" -f "$top/tools/build/drop.awk" "$names" - "$2")
		mv "$2.new" "$2"
		[ -z "$absent" ] || misfit "$1" "it does not define ${absent//$'\n'/, }"
	fi
	for hook in $(hooks | grep -xE "$1\.(before|since)-[0-9]+\.patch"); do
		apply_hook "$1" "$2" "$hook"
	done
}

# kbuild KERNEL ARG...: run the kernel's make on build/KERNEL.
#
# ccache sees paths relative to the output directory, which holds the tree, so
# all kernels share the objects that the series does not change.
kbuild()
{
	local out=$build/$1

	shift
	env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u KERNEL \
		PATH="/usr/lib/ccache:$PATH" CCACHE_BASEDIR="$out" CCACHE_NOHASHDIR=1 \
		make --no-print-directory -C "$out/linux" O="$out" -j"$(nproc)" "$@"
}

# programs DIR SUFFIX: the names of the C programs and scripts DIR/*SUFFIX.{c,sh}.
programs()
{
	find "$1" -maxdepth 1 \( -name "*$2.c" -o -name "*$2.sh" \) -printf '%f\n' |
		sed 's/\.c$//' | sort
}

# choose PATTERNS NAME...: the names that start with one of the shell patterns,
# or all of them if there is no pattern. A pattern's ":CASE" is kept.
choose()
{
	local patterns pattern name found

	read -ra patterns <<< "$1"
	[ ${#patterns[@]} != 0 ] || patterns=('*')
	shift
	for pattern in "${patterns[@]}"; do
		found=
		for name; do
			# shellcheck disable=SC2053
			[[ $name = ${pattern%%:*}* ]] || continue
			echo "$name${pattern#"${pattern%%:*}"}"
			found=1
		done
		[ -n "$found" ] || die "nothing is named $pattern; there are: $*"
	done
}
