# SPDX-License-Identifier: GPL-2.0
# Remove C definitions by name, each with the comment above it and its export.
#
# Input: a list of names, the ctags output for a file, and that file.
# The result goes to the file named by "out"; unknown names go to stdout.

FNR == 1 { input++ }

input == 1 && !/^#/ && NF { wanted[$1] = 1 }

input == 2 && ($1 in wanted) {
	found[$1] = 1
	n++
	for (i = 4; i <= NF; i++) {
		if ($i ~ /^line:/)
			first[n] = last[n] = substr($i, 6) + 0
		if ($i ~ /^end:/)
			last[n] = substr($i, 5) + 0
	}
	macro[n] = $4 == "macro"
}

input == 3 { text[lines = FNR] = $0 }

# What a removed macro defined at file scope goes with it.
input == 3 && /^static [A-Z_]+\(.*\);$/ && substr($2, 1, index($2, "(") - 1) in wanted {
	first[++n] = FNR
	last[n] = FNR
}

END {
	for (i = 1; i <= n; i++) {
		from = first[i]
		to = last[i]
		# A return type may stand on the line above the name.
		if (!macro[i] && text[from - 1] ~ /^[a-z_][^;]*[a-z0-9_*]$/)
			from--
		if (text[from - 1] ~ /\*\/$/)
			do from--; while (text[from] !~ /\/\*/)
		if (text[to + 1] ~ /^EXPORT_SYMBOL/)
			to++
		for (; from <= to; from++)
			gone[from] = 1
	}
	for (i = 1; i <= lines; i++) {
		if (i in gone || (text[i] == "" && blank && (i - 1) in gone))
			continue
		print text[i] > out
		blank = text[i] == ""
	}
	for (name in wanted)
		if (!(name in found))
			print name
}
