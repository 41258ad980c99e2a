# SPDX-License-Identifier: GPL-2.0
# Lay a benchmark's results on stock (first file) beside those on patched.
#
# A result is the tab-separated line "result TABLE ROW UNIT VALUE [TARGET]".
# TARGET is the highest value allowed, or "Nx": stock's value must be at least N
# times as high. Other lines pass through.

function add(list, key, item)
{
	if (!((key, "has", item) in list)) {
		list[key, "has", item]
		list[key, ++list[key]] = item
	}
}

function shown(kernel, cell)
{
	return (kernel, cell) in value ? value[kernel, cell] : "-"
}

function ratio(cell)
{
	if (!(("stock", cell) in value) || shown("patched", cell) + 0 <= 0)
		return 0
	return value["stock", cell] / value["patched", cell]
}

function met(cell)
{
	if (target[cell] ~ /x$/)
		return ratio(cell) >= target[cell] + 0
	return ("patched", cell) in value && value["patched", cell] + 0 <= target[cell] + 0
}

function print_row(table, row,    u, unit, cell, verdict)
{
	printf "  %-30s", row
	for (u = 1; u <= units[table]; u++) {
		unit = units[table, u]
		cell = table SUBSEP row SUBSEP unit
		printf " %10s %10s %8s", shown("stock", cell), shown("patched", cell),
		       ratio(cell) ? sprintf(ratio(cell) < 2 ? "%.3fx" : "%.1fx", ratio(cell)) : "-"
		if (cell in target)
			verdict = verdict sprintf("  %s: %s " (target[cell] ~ /x$/ ? ">= %.3gx" : "<= %s"),
						  met(cell) ? "met" : "MISSED", unit, target[cell])
	}
	print verdict
}

BEGIN { FS = "\t" }

{ kernel = FILENAME == ARGV[1] ? "stock" : "patched" }

$1 != "result" { print kernel ": " $0; next }

{
	add(tables, "", $2)
	add(rows, $2, $3)
	add(units, $2, $4)
	value[kernel, $2, $3, $4] = $5
	if ($6 != "")
		target[$2, $3, $4] = $6
}

END {
	for (t = 1; t <= tables[""]; t++) {
		table = tables["", t]
		printf "\n%s\n%32s", table, ""
		for (u = 1; u <= units[table]; u++)
			printf " %21s %8s", units[table, u], ""
		printf "\n%32s", ""
		for (u = 1; u <= units[table]; u++)
			printf " %10s %10s %8s", "stock", "patched", "ratio"
		print ""
		for (r = 1; r <= rows[table]; r++)
			print_row(table, rows[table, r])
	}
}
