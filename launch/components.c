/* Turns a chain of launch options into the components of a request. */
#include "launch/components.h"

#include "wire/limits.h"
#include "wire/message.h"

static Yh__Components *describe(const struct launch_options *chain)
{
	Yh__Component each[LIMIT_COMPONENTS], *pointers[LIMIT_COMPONENTS];
	Yh__Components all = YH__COMPONENTS__INIT;
	bool names_groups = false;

	all.each = pointers;
	for (const struct launch_options *own = chain; own; own = own->next) {
		Yh__Component *component = pointers[all.n_each] = &each[all.n_each];

		all.n_each++;
		yh__component__init(component);
		component->demand = (Yh__Demand *)&own->demand;
		component->partition = (char *)own->partition;
		names_groups |= own->names_group;
		if (names_groups)
			MESSAGE_SET(component, group, own->group);
	}
	return message_copy(&all);
}

Yh__Components *components_of_job(const struct launch_options *first)
{
	return first->next ? describe(first->next) : NULL;
}

Yh__Components *components_of_step(const struct launch_options *first, Yh__Demand *whole)
{
	*whole = first->demand;
	if (!first->next)
		return NULL;
	yh__demand__init(whole);
	whole->name = first->demand.name;
	whole->has_tree_width = first->demand.has_tree_width;
	whole->tree_width = first->demand.tree_width;
	for (const struct launch_options *own = first; own; own = own->next)
		if (own->demand.has_time_limit &&
		    (!whole->has_time_limit || own->demand.time_limit < whole->time_limit))
			MESSAGE_SET(whole, time_limit, own->demand.time_limit);
	return describe(first);
}
