/* Describes a job's shares, with neighbours that have the same as one. */
#include "ctl/daemon/views/holdings.h"

#include "base/set/hostlist.h"
#include "wire/message.h"

static char *format_generics(const struct holding *holding)
{
	struct buffer text = {0};

	for (size_t i = 0; i < holding->generic_count; i++) {
		const struct held_generic *generic = &holding->generics[i];
		AUTO_FREE char *units = rangeset_format(&generic->units);

		buffer_printf(&text, "%s%s:%u(IDX:%s)", i ? "," : "", generic->name,
			      rangeset_size(&generic->units), units);
	}
	return buffer_take_text(&text);
}

static Yh__JobList__Holding *describe(const struct share *share, const struct hostlist *nodes)
{
	const struct holding *held = share->holding ?: &holding_of_nothing;
	Yh__JobList__Holding *holding = NEW(Yh__JobList__Holding);

	yh__job_list__holding__init(holding);
	holding->nodes = hostlist_format(nodes);
	holding->cpus = rangeset_format(&held->cpus);
	holding->memory = share->memory;
	holding->generics = format_generics(held);
	return holding;
}

void holdings_describe(const struct core *core, const struct job *job, Yh__JobList__Job *row)
{
	const struct share *shares = job->claim.shares;
	size_t capacity = 0;

	for (uint32_t end = 0; shares && end < job->claim.count;) {
		const struct share *first = &shares[end];
		AUTO(hostlist) nodes = hostlist_create();

		do
			hostlist_append(nodes, core->conf->nodes[shares[end++].node].name);
		while (end < job->claim.count && shares[end].memory == first->memory &&
		       holding_equals(shares[end].holding, first->holding));
		RESERVE(row->holdings, capacity, row->n_holdings + 1);
		row->holdings[row->n_holdings++] = describe(first, nodes);
	}
}

void holdings_release(Yh__JobList__Job *row)
{
	for (size_t i = 0; i < row->n_holdings; i++)
		message_free(row->holdings[i]);
	free(row->holdings);
}
