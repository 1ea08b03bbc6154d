/* yhsim: tries a scheduling policy on a past workload. */
#include <string.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/options/values.h"
#include "cli/sim/sim.h"

#define ADDED "(added lines)"

/* What has to do with real nodes and users, and would only get in the way. */
#define SIMULATED                                                                               \
	"SlurmdTimeout=0\nMinJobAge=1\nInactiveLimit=0\nMaxJobCount=2147483647\nFirstJobId=1\n" \
	"PrologSlurmctld=\nEpilogSlurmctld=\nHealthCheckProgram=\n"

static const struct policy_preset {
	const char *name, *lines[4];
} presets[] = {
	{"default", {NULL}},
	{"fifo",
	 {"SchedulerType=sched/builtin", "PriorityType=priority/basic", "SchedulerParameters="}},
	{"easy",
	 {"SchedulerType=sched/backfill", "PriorityType=priority/basic",
	  "SchedulerParameters=bf_max_job_plan=1"}},
	{"short-first",
	 {"SchedulerType=sched/backfill", "PriorityType=priority/basic",
	  "SchedulerParameters=bf_max_job_plan=1,short_first"}},
};

struct options {
	uint32_t nodes;
	const char *conf, *page;
	const struct policy_preset *preset;
	struct strings added;
	int64_t since;
	bool json;
};

static int set_policy(void *field, const char *value, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(presets); i++) {
		if (strcasecmp(value, presets[i].name) == 0) {
			*(const struct policy_preset **)field = &presets[i];
			return 0;
		}
	}
	return FAIL(error, EINVAL, "'%.32s' is not default, fifo, easy or short-first", value);
}

static int add_line(void *field, const char *value, struct error *error UNUSED)
{
	strings_add(field, xstrdup(value));
	return 0;
}

static const struct option_spec specs[] = {
	{"nodes", 'N', "COUNT", "so many nodes of one CPU; by default as the trace says",
	 SETS(option_set_count, struct options, nodes)},
	{"conf", 'f', "FILE", "the nodes, partitions and policy of this slurm.conf",
	 SETS(option_set_text, struct options, conf)},
	{"policy", 'p', "NAME", "default, fifo, easy or short-first",
	 SETS(set_policy, struct options, preset)},
	{"set", 0, "LINE", "add a line to the configuration, after the policy's",
	 SETS(add_line, struct options, added)},
	{"history", 0, "SINCE", "replay this cluster's own jobs, in place of a trace",
	 SETS(option_set_past_moment, struct options, since)},
	{"json", 0, NULL, "print JSON", SETS(option_set_flag, struct options, json)},
	{"html", 0, "FILE", "also write a page with charts",
	 SETS(option_set_text, struct options, page)},
	{0},
};

static const struct option_group group = {"Simulation", specs, OPTIONS_OBEYED};

/* A slip in a line that is being tried would make the whole result a lie. */
static void hear(void *objection, enum conf_severity severity, const char *message)
{
	if (severity != CONF_NOTE && !*((struct error *)objection)->text &&
	    strncmp(message, ADDED, strlen(ADDED)) == 0)
		error_set(objection, "--set:%s", strchr(message + strlen(ADDED) + 1, ':') + 1);
}

static int configure(const struct options *options, const struct workload *workload,
		     const struct strings *lines, struct conf **conf, struct error *error)
{
	uint32_t nodes = options->nodes ?: options->conf ? 0 : workload->processors;
	AUTO_FREE char *path = nodes ? NULL : conf_choose_path(options->conf);
	AUTO_BUFFER struct buffer text = {0};
	struct error objection = {0};

	if (!nodes && !options->conf && !options->since)
		return FAIL(error, EINVAL,
			    "the trace has no MaxProcs line: give --nodes or --conf");
	if (nodes > CONF_MAX_NODES)
		return FAIL(error, E2BIG, "there may be at most %d nodes", CONF_MAX_NODES);
	if (nodes)
		buffer_printf(&text,
			      "ClusterName=sim\nSlurmctldHost=sim\nNodeName=cn[1-%u] CPUs=1\n"
			      "PartitionName=work Nodes=ALL Default=YES\n",
			      nodes);
	buffer_append_text(&text, options->since && !nodes ? SIMULATED
							   : SIMULATED
					  "AccountingStorageEnforce=none\n");
	for (size_t i = 0; i < lines->count; i++)
		buffer_printf(&text, "%s\n", lines->items[i]);
	int result = conf_load_amended(path, buffer_text(&text),
				       &(struct conf_listener){hear, &objection}, conf, error);

	return *objection.text ? FAIL(error, EINVAL, "%s", objection.text) : result;
}

static void warn_of_losses(const struct workload *workload, const struct verdict *verdict,
			   const struct error *refusal)
{
	if (workload->skipped)
		log_warning("left out %zu job%s with no run time or no processors",
			    workload->skipped, plural(workload->skipped));
	if (verdict->refused)
		log_warning("%zu job%s refused, first %s", verdict->refused,
			    verdict->refused == 1 ? " was" : "s were", refusal->text);
	if (verdict->unstarted)
		log_warning("%zu job%s never started", verdict->unstarted,
			    plural(verdict->unstarted));
}

static int simulate(const struct options *options, const char *trace, struct error *error)
{
	AUTO_WORKLOAD struct workload workload = {0};
	AUTO_STRINGS struct strings lines = {0};
	AUTO(conf) conf = NULL;
	struct error refusal = {0};

	for (const char *const *line = options->preset->lines; *line; line++)
		strings_add(&lines, xstrdup(*line));
	for (size_t i = 0; i < options->added.count; i++)
		strings_add(&lines, xstrdup(options->added.items[i]));
	int result = (trace ? workload_read_trace(&workload, trace, error)
			    : workload_read_history(&workload, options->since, error))
			     ?: configure(options, &workload, &lines, &conf, error);

	if (result)
		return result;
	if (trace && conf->scheduling.priority.weights[FACTOR_FAIR_SHARE])
		workload_make_up_accounts(&workload, conf->cluster_name);
	workload_replay(&workload, conf, options->nodes, &refusal);
	struct verdict verdict = verdict_reach(&workload, conf);
	AUTO_FREE char *title =
		xasprintf("%s on %.0f CPUs, policy %s", trace ?: "This cluster's history",
			  verdict.cpus, options->preset->name);

	warn_of_losses(&workload, &verdict, &refusal);
	if (!verdict.jobs)
		return FAIL(error, EINVAL, "no job could run on this cluster");
	result = options->page ? verdict_write_page(&verdict, &workload, title, &lines,
						    options->page, error)
			       : 0;
	if (result == 0)
		verdict_print(&verdict, options->preset->name, &lines, options->json);
	return result;
}

static int run(const struct options *options, char **operands, struct error *error)
{
	if (options->nodes && options->conf)
		return FAIL(error, EINVAL, "give only one of --nodes and --conf");
	if (!operands[0] == !options->since || (operands[0] && operands[1]))
		return FAIL(error, EINVAL, "give one trace, or --history; see --help");
	return simulate(options, operands[0], error);
}

int main(int argc UNUSED, char **argv)
{
	struct options options = {.preset = presets};
	const struct command command = {
		.operands = "TRACE",
		.description = "Replay a workload through the controller's own scheduler, on a "
			       "virtual clock.\n"
			       "TRACE is a file in the Standard Workload Format, or '-' for "
			       "standard input.\n",
		.groups = {{&group, &options}},
		.is_no_client = true,
	};
	struct error error;
	int result = run(&options, command_start(&command, argv).operands, &error);

	strings_release(&options.added);
	return command_finish(result, &error);
}
