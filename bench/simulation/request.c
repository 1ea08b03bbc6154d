/* Makes up a typical user's launch, in the real messages. */
#include "bench/simulation/request.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "wire/message.h"
#include "wire/proto/step.pb-c.h"

/* A shell with a few modules loaded: 8 KB in all. */
enum { VARIABLES = 100 };
#define DIRECTORY "/scratch/projects/climate/alice/ocean/run-0042"

static void sign(struct simulated_request *request, uint32_t node_count, uint32_t tasks_per_node)
{
	uint32_t groups[] = {1000, 2001, 2002, 2003}, runs[] = {tasks_per_node, node_count};
	Yh__Credential credential = YH__CREDENTIAL__INIT;
	Yh__Identity identity = YH__IDENTITY__INIT;
	Yh__StepId id = YH__STEP_ID__INIT;
	struct issuer issuer;
	struct key secret;

	id.job = 1234567;
	identity.uid = identity.gid = groups[0];
	identity.groups = groups;
	identity.n_groups = ARRAY_SIZE(groups);
	identity.user = "alice";
	credential.purpose = YH__CREDENTIAL__PURPOSE__LAUNCH;
	credential.epoch = 1;
	credential.id = &id;
	credential.identity = &identity;
	credential.nodes = request->nodes;
	credential.tasks_per_node = credential.cpus_per_node = runs;
	credential.n_tasks_per_node = credential.n_cpus_per_node = ARRAY_SIZE(runs);
	credential.issued = clock_wall();
	credential.expires = credential.issued + 120 * SECOND;
	seal_random(&secret, sizeof(secret));
	issuer_init(&issuer, &secret);
	request->credential = credential_issue(&issuer, &credential, &request->key);
}

static void pack_launch(struct buffer *payload)
{
	char *arguments[] = {DIRECTORY "/ocean", "--input", "grid.nc"};
	AUTO_STRINGS struct strings environment = {0};
	Yh__Launch__Route route = YH__LAUNCH__ROUTE__INIT;
	Yh__Launch launch = YH__LAUNCH__INIT;

	for (unsigned i = 0; i < VARIABLES; i++)
		strings_add(&environment,
			    xasprintf("PACKAGE_%02u_ROOT=/opt/software/linux-x86_64/gcc-12.2.0/"
				      "package-%02u/4.1.5/install",
				      i, i));
	route.kind = YH__LAUNCH__ROUTE__KIND__ALL;
	launch.arguments = arguments;
	launch.n_arguments = ARRAY_SIZE(arguments);
	launch.environment = environment.items;
	launch.n_environment = environment.count;
	launch.directory = DIRECTORY;
	launch.umask = 022;
	launch.input = launch.output = launch.error = &route;
	launch.cpus_per_task = 1;
	launch.job_name = "ocean";
	message_pack(&launch, payload);
}

void simulated_request_make(struct simulated_request *request, uint32_t node_count,
			    uint32_t tasks_per_node)
{
	*request = (struct simulated_request){.nodes = xasprintf("cn[0-%u]", node_count - 1)};
	sign(request, node_count, tasks_per_node);
	pack_launch(&request->payload);
}

void simulated_request_release(struct simulated_request *request)
{
	free(request->nodes);
	message_free(request->credential);
	buffer_release(&request->payload);
}
