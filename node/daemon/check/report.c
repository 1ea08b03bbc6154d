/* yhd --check: runs each test, and prints what it has found and what to do about that. */
#include <stdio.h>

#include "node/daemon/check/check.h"

static const struct {
	const char *name;
	check *run;
} tests[] = {
	{"configuration", check_configuration},
	{"munge", check_munge},
	{"names", check_names},
	{"controller", check_controller},
	{"clock", check_clock},
	{"cgroups", check_cgroups},
	{"io_uring", check_io_uring},
	{"eBPF", check_ebpf},
	{"verbs", check_verbs},
	{"CRIU", check_criu},
};

static const char *const words[] = {
	[VERDICT_OK] = "ok",
	[VERDICT_SKIPPED] = "skipped",
	[VERDICT_WARNING] = "warning",
	[VERDICT_ERROR] = "error",
};

bool node_check(const struct daemon_options *options, const struct node_choices *choices)
{
	struct examination examination = {.conf_path = options->conf_path, .choices = choices};
	enum verdict worst = VERDICT_OK;

	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		enum verdict verdict = tests[i].run(&examination);

		printf("%-14s %-8s %s\n", tests[i].name, words[verdict], examination.finding.text);
		if (examination.remedy)
			printf("%-14s %-8s %s\n", "", "to mend:", examination.remedy);
		fflush(stdout);
		worst = MAX(worst, verdict);
	}
	settings_release(&examination.settings);
	return worst < VERDICT_ERROR;
}
