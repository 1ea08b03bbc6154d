/* The step as a PMIx namespace. From the two maps, libpmix works out where each rank is. */
#include "node/pmix/job.h"

#include <pmix.h>
#include <unistd.h>

#include "base/set/runs.h"

struct facts {
	pmix_info_t each[24];
	size_t count;
};

static void add(struct facts *facts, const char *key, const void *value, pmix_data_type_t type)
{
	PMIx_Info_load(&facts->each[facts->count++], key, value, type);
}

static pmix_status_t add_maps(struct facts *facts, const Yh__PmixNote__Setup *setup,
			      const struct hostlist *nodes)
{
	AUTO_FREE struct buffer *ranks_on = xcalloc(hostlist_count(nodes), sizeof(*ranks_on));
	AUTO_BUFFER struct buffer names = {0};
	AUTO_BUFFER struct buffer ranks = {0};
	AUTO_FREE char *node_map = NULL;
	AUTO_FREE char *rank_map = NULL;
	char name[HOST_NAME_SIZE];

	for (size_t rank = 0; rank < setup->n_node_of_rank; rank++) {
		struct buffer *list = &ranks_on[setup->node_of_rank[rank]];

		buffer_printf(list, "%s%zu", buffer_size(list) ? "," : "", rank);
	}
	add(facts, PMIX_LOCAL_PEERS, buffer_text(&ranks_on[setup->node]), PMIX_STRING);
	for (uint32_t node = 0; node < hostlist_count(nodes); node++) {
		buffer_printf(&names, "%s%s", node ? "," : "", hostlist_name(nodes, node, name));
		buffer_printf(&ranks, "%s%s", node ? ";" : "", buffer_text(&ranks_on[node]));
		buffer_release(&ranks_on[node]);
	}
	pmix_status_t status = PMIx_generate_regex(buffer_text(&names), &node_map);

	if (status == PMIX_SUCCESS)
		status = PMIx_generate_ppn(buffer_text(&ranks), &rank_map);
	if (status != PMIX_SUCCESS)
		return status;
	add(facts, PMIX_NODE_MAP, node_map, PMIX_REGEX);
	add(facts, PMIX_PROC_MAP, rank_map, PMIX_REGEX);
	return PMIX_SUCCESS;
}

/* A node runs one component, which is all that its tasks ask about. */
static uint32_t own_application(const Yh__PmixNote__Setup *setup)
{
	struct runs components = runs_borrow(setup->component_of_node, setup->n_component_of_node);

	return components.count ? runs_value(&components, setup->node) : 0;
}

/* libpmix puts every rank that it finds in the maps into application 0. */
static pmix_status_t correct_application(const pmix_proc_t *client, uint32_t application)
{
	pmix_value_t value = {.type = PMIX_UINT32, .data.uint32 = application};

	return application ? PMIx_Store_internal(client, PMIX_APPNUM, &value) : PMIX_SUCCESS;
}

static void add_application(struct facts *facts, const Yh__PmixNote__Setup *setup)
{
	struct runs components = runs_borrow(setup->component_of_node, setup->n_component_of_node);
	uint32_t own = own_application(setup), count = 1;

	for (size_t i = 0; i < components.count; i++)
		count = MAX(count, components.items[i].value + 1);
	add(facts, PMIX_JOB_NUM_APPS, &count, PMIX_UINT32);
	add(facts, PMIX_APPNUM, &own, PMIX_UINT32);
}

static pmix_status_t register_namespace(const Yh__PmixNote__Setup *setup,
					const struct hostlist *nodes, uint32_t task_count)
{
	uint32_t size = setup->n_node_of_rank;
	struct facts facts = {0};
	pmix_nspace_t name;

	add(&facts, PMIX_JOBID, setup->name, PMIX_STRING);
	add(&facts, PMIX_UNIV_SIZE, &size, PMIX_UINT32);
	add(&facts, PMIX_JOB_SIZE, &size, PMIX_UINT32);
	add(&facts, PMIX_MAX_PROCS, &size, PMIX_UINT32);
	add_application(&facts, setup);
	add(&facts, PMIX_LOCAL_SIZE, &task_count, PMIX_UINT32);
	add(&facts, PMIX_NODE_SIZE, &task_count, PMIX_UINT32);
	add(&facts, PMIX_TMPDIR, setup->directory, PMIX_STRING);
	add(&facts, PMIX_NSDIR, setup->directory, PMIX_STRING);
	add(&facts, PMIX_TDIR_RMCLEAN, &(bool){true}, PMIX_BOOL);
	pmix_status_t status = add_maps(&facts, setup, nodes);

	PMIX_LOAD_NSPACE(name, setup->name);
	if (status == PMIX_SUCCESS)
		status = PMIx_server_register_nspace(name, (int)task_count, facts.each, facts.count,
						     NULL, NULL);
	while (facts.count)
		PMIx_Value_destruct(&facts.each[--facts.count].value);
	return job_result(status);
}

pmix_status_t job_register(const Yh__PmixNote__Setup *setup, const struct hostlist *nodes)
{
	uint32_t task_count = 0, task = 0;

	for (size_t rank = 0; rank < setup->n_node_of_rank; rank++)
		task_count += setup->node_of_rank[rank] == setup->node;
	pmix_status_t status = register_namespace(setup, nodes, task_count);

	for (size_t rank = 0; rank < setup->n_node_of_rank && status == PMIX_SUCCESS; rank++) {
		pmix_proc_t client;

		if (setup->node_of_rank[rank] != setup->node)
			continue;
		PMIX_LOAD_PROCID(&client, setup->name, rank);
		status = job_result(PMIx_server_register_client(
			&client, geteuid(), getegid(), xmemdup(&task, sizeof(task)), NULL, NULL));
		if (status == PMIX_SUCCESS)
			status = correct_application(&client, own_application(setup));
		task++;
	}
	return status;
}
