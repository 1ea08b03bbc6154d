# Prints the section of a Markdown file that has the heading `wanted`, in the language of man(7).
# Each row of a table becomes a paragraph under its first cell.

function inline(text,    parts, count, i, result) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/…/, "...", text)
	gsub(/§/, "\\(sc", text)
	gsub(/\*\*/, "", text)
	while (match(text, /\[[^][]*\]\([^)]*\.md[^)]*\)/)) {
		i = index(substr(text, RSTART), "](")
		text = substr(text, 1, RSTART - 1) substr(text, RSTART + 1, i - 2) substr(text, RSTART + RLENGTH)
	}
	count = split(text, parts, "`")
	for (i = 1; i <= count; i++)
		result = result (i % 2 || verbatim ? parts[i] : "\\fB" parts[i] "\\fR")
	return "\\&" result
}

function row(    cells, count, i) {
	gsub(/\\\|/, "\001")
	count = split($0, cells, / *\| */)
	for (i = 2; i < count; i++) {
		gsub(/\001/, "|", cells[i])
		if (!in_table)
			headers[i] = cells[i]
		else if (i == 2)
			print ".TP\n" inline(cells[i])
		else if (cells[i] != "")
			print inline((i < count - 1 ? headers[i] ": " : "") cells[i]) "\n.br"
	}
	in_table = 1
}

/^```/ {
	verbatim = !verbatim
	if (depth)
		print verbatim ? ".RS 4\n.nf" : ".fi\n.RE"
	next
}
/^#/ && !verbatim {
	title = substr($0, length($1) + 2)
	if (length($1) <= depth)
		exit
	if (title == wanted)
		depth = length($1)
	if (depth)
		print (title == wanted ? ".SH " toupper(title) : ".SS " title)
	next
}
!depth || /^\|---/ { next }
verbatim { print inline($0); next }
/^\|/ { row(); next }
/^$/ { in_table = 0; print ".PP"; next }
/^- / { print ".IP \\(bu 2\n" inline(substr($0, 3)); next }
{ sub(/^ +/, ""); print inline($0) }

END {
	if (!depth) {
		print FILENAME " has no heading \"" wanted "\"" >"/dev/stderr"
		exit 1
	}
}
