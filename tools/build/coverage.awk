# SPDX-License-Identifier: GPL-2.0
# Sum up gcov's annotated sources for the files that the first input names. A line
# counts once, and is reached if any object in any guest has run it.

function report(name, reached, lines)
{
	printf "%5.1f%% %5d of %5d  %s\n", 100 * reached / lines, reached, lines, name
}

BEGIN { FS = ":" }

NR == FNR { order[++files] = $0; ours[$0]; next }

$2 + 0 == 0 && $3 == "Source" { file = $4; sub(/^(.*\/)?linux\//, "", file) }

file in ours && $1 ~ /[0-9#]/ && $2 + 0 > 0 {
	text[file, $2 + 0] = substr($0, length($1 $2) + 3)
	runs[file, $2 + 0] += $1 !~ /#/
	if ($2 + 0 > last[file])
		last[file] = $2 + 0
}

END {
	printf "" > unreached
	for (i = 1; i <= files; i++) {
		file = order[i]
		lines = reached = 0
		for (line = 1; line <= last[file]; line++) {
			if (!((file, line) in runs))
				continue
			lines++
			if (runs[file, line])
				reached++
			else
				print file ":" line ":" text[file, line] > unreached
		}
		if (lines)
			report(file, reached, lines)
		all_lines += lines
		all_reached += reached
	}
	report("in all", all_reached, all_lines)
}
