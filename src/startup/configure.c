/* Reads the job's settings, tuning rules and topology. Rank 0 reads them and broadcasts the result,
 * so only it needs to see the variables and the files that they name. The helpers that load the
 * support module and end a failed start-up are here too. */
#include "diagnosis/status.h"
#include "host/message.h"
#include "host/simulator.h"
#include "os/clock.h"
#include "startup/startup.h"
#include "topology/slurm.h"

#include <dlfcn.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The support module gets a link namespace of its own. In the program's, its calls would reach the
 * program's own hwloc or JSON library, of any version. Builds with a sanitizer are the exception,
 * since its runtime cannot be loaded twice. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SUPPORT_NAMESPACE LM_ID_BASE
#else
#define SUPPORT_NAMESPACE LM_ID_NEWLM
#endif

const struct support *startup_support(struct error_message *error)
{
    static const struct support *support;
    if (SIMULATED) /* The module is linked into the program. */
        return &choir_support;
    if (support)
        return support;
    /* The module lies below this library's directory. $ORIGIN in the path would name the directory
     * of whoever wraps dlopen, as sanitizers and profilers do. */
    Dl_info self;
    dladdr(&job, &self);
    char path[PATH_MAX + 32] = "";
    void *handle = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (handle)
        dlinfo(handle, RTLD_DI_ORIGIN, path);
    strncat(path, "/choir/support.so", sizeof path - PATH_MAX - 1);
    void *module = dlmopen(SUPPORT_NAMESPACE, path, RTLD_NOW | RTLD_LOCAL);
    support = module ? dlsym(module, "choir_support") : NULL;
    if (!support)
        error_set(error, "this installation is incomplete: %s", dlerror());
    return support;
}

void *startup_allocate(size_t count, size_t each)
{
    void *memory = calloc(count ? count : 1, each);
    if (!memory)
        startup_out_of_memory();
    return memory;
}

void startup_out_of_memory(void)
{
    notice("out of memory while starting");
    host_raise(host.world, MPI_ERR_NO_MEM);
    abort();
}

static void broadcast(void *data, size_t bytes)
{
    if (bytes)
        host.Bcast(data, (int)bytes, host.byte, 0, message_world);
}

/* This ends the job in an orderly way, since an abort may lose the message or bury it under the
 * host's. */
void startup_stop(const char *message)
{
    if (job.rank == 0)
        notice("%s", message);
    host.Finalize();
    exit(EXIT_FAILURE);
}

static void stop_unless(bool good, const struct error_message *error)
{
    if (!good)
        startup_stop(error->text);
}

static const char *user_name(void)
{
    static char room[4096];
    struct passwd entry, *found = NULL;
    getpwuid_r(geteuid(), &entry, room, sizeof room, &found);
    if (found)
        return found->pw_name;
    snprintf(room, sizeof room, "%u", (unsigned)geteuid());
    return room;
}

/* Reads the tuning file, and checks that the report and the saved tuning can be written. Returns
 * false if the job must end. With CHOIR_SITE=1 it goes on without a file that fails, and an output
 * that cannot be written is turned off in `settings`. */
static bool read_files(const struct setting_texts *texts, struct settings *settings,
                       struct rule **rules, size_t *count, struct destinations *destinations,
                       struct error_message *error)
{
    if (!texts->tuning && !texts->report && !texts->save_tuning)
        return true;
    settings->save_tuning = settings->report = false;
    const struct support *support = startup_support(error);
    if (!support)
        return settings_ignore_error(settings->site, error);
    /* A file that is both read and saved to need not exist yet. If it cannot be read, nothing is
     * saved to it. */
    bool are_one = texts->tuning && texts->save_tuning &&
                   support->is_same_path(texts->tuning, texts->save_tuning);
    bool is_read = !texts->tuning || (are_one ? support->read_saved_tuning : support->read_tuning)(
                                         texts->tuning, rules, count, error);
    if (!is_read && !settings_ignore_error(settings->site, error))
        return false;
    if (texts->save_tuning && (is_read || !are_one)) {
        destinations->tuning = support->tuning_destination(texts->save_tuning, error);
        settings->save_tuning = destinations->tuning;
        if (!destinations->tuning && !settings_ignore_error(settings->site, error))
            return false;
    }
    if (!texts->report)
        return true;
    /* The user is looked up here, because in the module the name service would load its libraries a
     * second time, into the module's namespace. */
    const char *user = strstr(texts->report, "%u") ? user_name() : "";
    destinations->report = support->report_destination(texts->report, user, error);
    settings->report = destinations->report;
    return destinations->report || settings_ignore_error(settings->site, error);
}

void startup_read_settings(struct setting_texts *texts, struct destinations *destinations)
{
    struct {
        bool good, names_hosts, has_addresses;
        size_t rule_count;
        uint64_t identity;
        struct settings settings;
    } header;
    memset(&header, 0, sizeof header);
    struct error_message error;
    struct rule *rules = NULL;
    if (job.rank == 0)
        header.good =
            settings_read(&header.settings, texts, &error) &&
            read_files(texts, &header.settings, &rules, &header.rule_count, destinations, &error);
    header.identity = (uint64_t)(1e9 * clock_seconds()) << 22 ^ (uint64_t)getpid();
    header.names_hosts = texts->topology;
    const char *pattern = getenv("SLURM_TOPOLOGY_ADDR_PATTERN");
    header.has_addresses = !texts->topology && pattern && strchr(pattern, '.');
    broadcast(&header, sizeof header);
    texts->slurm_has_switches = header.has_addresses;
    stop_unless(header.good, &error);
    if (job.rank != 0 && header.rule_count)
        rules = startup_allocate(header.rule_count, sizeof *rules);
    broadcast(rules, header.rule_count * sizeof *rules);
    job.settings = header.settings;
    status_open(header.identity);
    job.policy = (struct policy){header.settings.forced, rules, .tuning_count = header.rule_count};
    for (size_t i = 0; rules && i < header.rule_count; i++)
        if (rules[i].nodes.least <= 1)
            job.tuned_on_one_node |= 1U << algorithms[rules[i].algorithm].collective;
    /* The other ranks only need to know that rank 0 will gather their host names. */
    if (job.rank != 0 && header.names_hosts)
        texts->topology = "";
}

/* Gathers each rank's host name, MPI_MAX_PROCESSOR_NAME bytes apart. Returns NULL except on rank
 * 0. */
static char *gather_host_names(void)
{
    char own[MPI_MAX_PROCESSOR_NAME] = {0};
    int length;
    host.Get_processor_name(own, &length);
    char *names = job.rank == 0 ? startup_allocate((size_t)job.ranks, sizeof own) : NULL;
    host.Gather(own, sizeof own, host.byte, names, sizeof own, host.byte, 0, message_world);
    return names;
}

static bool read_network(const char *text, const char *rank_names, const int *node_of, int nodes,
                         struct error_message *error)
{
    const struct support *support = startup_support(error);
    const char **names = startup_allocate((size_t)nodes, sizeof *names);
    for (int rank = job.ranks - 1; rank >= 0; rank--)
        names[node_of[rank]] = rank_names + (size_t)rank * MPI_MAX_PROCESSOR_NAME;
    struct error_message cause;
    bool good = support && (support->read_network(text, nodes, names, &job.network, &cause) ||
                            error_set(error, "CHOIR_TOPOLOGY: %s", cause.text));
    if (!good)
        job.network = (struct network){0};
    free(names);
    return good;
}

/* Gathers each rank's Slurm topology address. Returns NULL except on rank 0. */
static struct slurm_address *gather_addresses(void)
{
    struct slurm_address own =
        slurm_parse(getenv("SLURM_TOPOLOGY_ADDR"), getenv("SLURM_TOPOLOGY_ADDR_PATTERN"));
    struct slurm_address *all =
        job.rank == 0 ? startup_allocate((size_t)job.ranks, sizeof own) : NULL;
    host.Gather(&own, sizeof own, host.byte, all, sizeof own, host.byte, 0, message_world);
    return all;
}

/* Builds job.network from the ranks' Slurm addresses. Nodes are numbered in the order of their
 * lowest ranks, so the array can be compacted in place to one address for each node. */
static void read_addresses(struct slurm_address *addresses, const int *node_of, int nodes)
{
    int *hosts = startup_allocate((size_t)nodes, sizeof *hosts);
    for (int rank = 0, node = 0; rank < job.ranks; rank++)
        if (node_of[rank] == node) {
            hosts[node] = job.places[rank].node;
            addresses[node++] = addresses[rank];
        }
    struct error_message cause;
    if (nodes > 1 && !slurm_network(addresses, hosts, nodes, &job.network, &cause))
        notice("ignoring the addresses in SLURM_TOPOLOGY_ADDR: %s; CHOIR_TOPOLOGY=switched does so "
               "silently",
               cause.text);
    free(hosts);
}

void startup_read_topology(const struct setting_texts *texts)
{
    struct {
        bool good;
        int nodes;
        struct network network;
    } header;
    memset(&header, 0, sizeof header);
    struct error_message error;
    char *names = texts->topology ? gather_host_names() : NULL;
    struct slurm_address *addresses = texts->slurm_has_switches ? gather_addresses() : NULL;
    int *node_of = startup_allocate((size_t)job.ranks, sizeof *node_of);
    if (job.rank == 0) {
        for (int rank = 0; rank < job.ranks; rank++)
            node_of[rank] = job.places[rank].node;
        bool site = job.settings.site;
        header.good =
            (settings_split_nodes(texts->nodes, job.ranks, node_of, &header.nodes, &error) ||
             (settings_ignore_error(site, &error) &&
              settings_split_nodes(NULL, job.ranks, node_of, &header.nodes, &error))) &&
            (!names || read_network(texts->topology, names, node_of, header.nodes, &error) ||
             settings_ignore_error(site, &error));
        if (header.good && addresses)
            read_addresses(addresses, node_of, header.nodes);
        header.network = job.network;
    }
    free(addresses);
    free(names);
    broadcast(&header, sizeof header);
    stop_unless(header.good, &error);
    job.nodes = header.nodes;

    broadcast(node_of, (size_t)job.ranks * sizeof *node_of);
    for (int rank = 0; rank < job.ranks; rank++)
        job.places[rank].node = node_of[rank];
    free(node_of);
    job.network = header.network;
    if (!job.network.place_of)
        return;
    size_t numbers = (size_t)header.nodes * (size_t)network_numbers_per_node(&job.network);
    if (job.rank != 0)
        job.network.place_of = startup_allocate(numbers, sizeof(int));
    broadcast(job.network.place_of, numbers * sizeof(int));
}
