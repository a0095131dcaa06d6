# Reads the profiles that callgrind wrote for test_instructions, one for each call, without
# compression. A call's cost is that of the code in choir's library, and of all that it calls in the
# C library. The least cost of each phase of a case is taken, and the mean of those is printed as
#
#   CASE INSTRUCTIONS PROFILE...
#
# with the profile that was taken for each phase. Only calls that `runner` ran are looked at: "host"
# if they reached a collective of the host's, and else "choir".

function is_choir(path) { return path ~ /\/libchoir-[^\/]*$/ }
function is_c_library(path) { return path ~ /\/(libc|libm|libpthread|libdl|ld)[-.][^\/]*$/ }
function is_collective(symbol) {
    return tolower(symbol) ~ /^p?mpi_i?(neighbor_)?(barrier|bcast|all(gather|toallv?|reduce)|reduce)$/
}

function end_profile(    key) {
    if (name == "" || (by_host ? "host" : "choir") != runner)
        return
    key = name SUBSEP phase
    if (!(key in least) || cost < least[key]) {
        least[key] = cost
        profile[key] = file
    }
}

FNR == 1 { end_profile(); name = ""; cost = by_host = 0; file = FILENAME }
/^desc: Trigger: Client Request: / {
    name = $5
    phase = $6
    if (phase >= phases[name])
        phases[name] = phase + 1
}
/^ob=/ { object = substr($0, 4) }
/^cob=/ { callee_object = substr($0, 5) }
/^cfn=/ { callee = substr($0, 5) }
/^calls=/ {
    if (callee_object == "")
        callee_object = object
    getline # This line holds the cost of the call and of all that it led to.
    if (is_choir(object) && is_c_library(callee_object))
        cost += $NF
    if (!is_choir(callee_object) && is_collective(callee) && $NF > 0)
        by_host = 1
    callee_object = ""
    next
}
/^[0-9]/ && is_choir(object) { cost += $NF }

END {
    end_profile()
    for (name in phases) {
        sum = found = 0
        files = ""
        for (phase = 0; phase < phases[name]; phase++)
            if ((name, phase) in least) {
                found++
                sum += least[name, phase]
                files = files " " profile[name, phase]
            }
        if (found == phases[name])
            printf "%s %d%s\n", name, sum / found + 0.5, files
    }
}
