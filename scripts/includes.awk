# awk -f includes.awk docs/contributing/architecture.md src/DIRECTORY/FILE...: fails if a file includes from a
# later directory than its own in the page's table, or a library that is not its directory's to use.

function refuse(why) {
    print FILENAME ":" FNR ": " why
    failed = 1
}

BEGIN {
    only_in["mpi.h"] = "host"
    only_in["choir.h"] = "mpi and startup"
    only_in["jansson.h"] = "files"
    only_in["hwloc.h"] = "support"
    only_in["elfutils/libdwfl.h"] = "support"
}

FILENAME == ARGV[1] {
    in_table = /^\| Directories \|/ || (in_table && /^\|/)
    split($0, cells, "|")
    count = in_table ? split(cells[2], names, "`") : 0
    for (i = 2; i < count; i += 2)
        place[names[i]] = places += names[i - 1] != " + "
    next
}

FNR == 1 {
    split(FILENAME, path, "/")
    own = path[2]
    if (!(own in place))
        refuse(own " is not in the table of " ARGV[1])
}

/^#include / && (own in place) {
    header = substr($2, 2, length($2) - 2)
    split(header, path, "/")
    if ((path[1] in place) && place[path[1]] > place[own])
        refuse(own " comes before " path[1] ", and may not include " header)
    if ((header in only_in) && index(" " only_in[header] " ", " " own " ") == 0)
        refuse("only " only_in[header] " may include " header)
}

END {
    exit failed
}
