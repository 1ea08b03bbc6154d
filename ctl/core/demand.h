/* Vetting and reading a caller's Demand, whether a job's or a step's. */
#pragma once

#include "ctl/core/model.h"

#define UNAVAILABLE "Requested node configuration is not available"

/* Checks each field against its limits. */
int demand_check(const Yh__Demand *demand, struct error *error);
/* Likewise for each of them, and for their number. */
int components_check(const Yh__Components *components, struct error *error);
/* Borrows its strings, and leaves out empty node lists and fields that this version lacks. */
Yh__Demand demand_tidy(const Yh__Demand *demand);

/* What it asks of a node that has `all` to give: 0 if it does not say. */
uint32_t demand_memory(const Yh__Demand *demand, uint32_t all);
/* Whether it says anything of memory; of generic resources, be it only that it wants none. */
bool demand_names_memory(const Yh__Demand *demand);
bool demand_names_generics(const Yh__Demand *demand);
/* In seconds, or DURATION_UNLIMITED. */
uint32_t demand_time_limit(const Yh__Demand *demand, uint32_t otherwise);

/* The caller releases the filter, even after a failure. */
int filter_parse(const struct conf *conf, const Yh__Demand *demand, struct node_filter *filter,
		 struct error *error);
void filter_release(struct node_filter *filter);
/* A need with its lists, which it borrows. */
struct need filter_complete(const struct node_filter *filter, const struct need *need);

static inline uint32_t filter_required_count(const struct node_filter *filter)
{
	return filter->required ? bitmap_count(filter->required) : 0;
}

static inline bool filter_requires(const struct node_filter *filter, uint32_t node)
{
	return filter->required && bitmap_test(filter->required, node);
}

static inline bool filter_excludes(const struct node_filter *filter, uint32_t node)
{
	return filter->excluded && bitmap_test(filter->excluded, node);
}
