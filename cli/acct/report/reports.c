/* Each report sums the survey's lines under keys of its own, which also put its rows in order. */
#include "cli/acct/report/reports.h"

#include <inttypes.h>
#include <string.h>

#include "ctl/acct/registry/lineage.h"

#define FOR_EACH_LINE(line, manner)                                                            \
	for (const struct line *(line) = (manner)->survey->lines.items;                        \
	     (line) && (line) < (manner)->survey->lines.items + (manner)->survey->lines.count; \
	     (line)++)

enum { BY_ACCOUNT = 1, BY_USER = 2, BY_WCKEY = 4 };

static void add(struct lines *lines, struct line part, unsigned by, char *order)
{
	part.account = by & BY_ACCOUNT ? part.account : "";
	part.user = by & BY_USER ? part.user : "";
	part.wckey = by & BY_WCKEY ? part.wckey : "";
	part.order = order
			     ?: xasprintf("%s\1%s\1%s\1%s", part.cluster, part.wckey, part.account,
					  part.user);
	lines_add(lines, part);
}

static int by_order(const void *a, const void *b)
{
	return strcmp(((const struct line *)a)->order, ((const struct line *)b)->order);
}

static int by_use(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return strcmp(a->cluster, b->cluster)
		       ?: (a->used < b->used) - (a->used > b->used)
		       ?: by_order(a, b);
}

static void gather_by(const struct manner *manner, struct lines *lines, unsigned by,
		      int (*compare)(const void *, const void *))
{
	FOR_EACH_LINE(line, manner)
		if (*line->user || !(by & BY_USER))
			add(lines, *line, by, NULL);
	lines_sort(lines, compare);
}

static void gather_clusters(const struct manner *manner, struct lines *lines)
{
	LIST_FOR_EACH(struct plant, plant, &manner->survey->plants, item)
		add(lines, (struct line){.cluster = plant->cluster, .plant = plant}, 0, NULL);
	gather_by(manner, lines, 0, by_order);
}

/* An account that the registry lacks, or no longer has, is shown right below root. */
static void add_up_the_tree(const struct survey *survey, struct lines *lines, struct line part)
{
	const struct registry *registry = &survey->registry;
	const Yh__Entity *account =
		registry_find(registry, KEY(ASSOCIATION, .cluster = (char *)part.cluster,
					    .account = (char *)part.account));
	AUTO_FREE char *place = account ? association_place(registry, account)
					: xasprintf("%s\2" ROOT "\2%s", part.cluster, part.account);

	part.depth = 1 + (account ? association_depth(registry, account) : 1);
	if (*part.user)
		add(lines, part, BY_ACCOUNT | BY_USER, xasprintf("%s\1%s", place, part.user));
	if (!account) {
		part.depth--;
		add(lines, part, BY_ACCOUNT, TAKE(place));
		account = registry_find(registry, KEY(ASSOCIATION, .cluster = (char *)part.cluster,
						      .account = ROOT));
	}
	for (; account; account = association_parent(registry, account)) {
		part.account = account->account;
		part.depth--;
		add(lines, part, BY_ACCOUNT, association_place(registry, account));
		if (words_contain(&survey->accounts, account->account))
			break;
	}
}

static void gather_tree(const struct manner *manner, struct lines *lines)
{
	FOR_EACH_LINE(line, manner)
		add_up_the_tree(manner->survey, lines, *line);
	lines_sort(lines, by_order);
}

static void gather_users(const struct manner *manner, struct lines *lines)
{
	gather_by(manner, lines, BY_USER | (manner->joins_accounts ? 0 : BY_ACCOUNT), by_use);
}

static void gather_top(const struct manner *manner, struct lines *lines)
{
	size_t kept = 0, rank = 0;

	gather_users(manner, lines);
	for (size_t i = 0; i < lines->count; i++) {
		rank = kept && lines->items[kept - 1].plant == lines->items[i].plant ? rank + 1 : 0;
		if (rank < manner->top_count)
			lines->items[kept++] = lines->items[i];
		else
			free(lines->items[i].order);
	}
	lines->count = kept;
}

static void gather_users_of_wckeys(const struct manner *manner, struct lines *lines)
{
	gather_by(manner, lines, BY_USER | BY_WCKEY, by_use);
}

static void gather_wckeys_with_users(const struct manner *manner, struct lines *lines)
{
	FOR_EACH_LINE(line, manner)
		add(lines, *line, BY_WCKEY, NULL);
	gather_by(manner, lines, BY_WCKEY | BY_USER, by_order);
}

static void gather_reservations(const struct manner *manner, struct lines *lines)
{
	for (size_t i = 0; i < manner->survey->booking_count; i++) {
		const struct booking *booking = &manner->survey->bookings[i];
		const char *cluster = booking->plant->cluster;

		add(lines,
		    (struct line){.cluster = cluster, .plant = booking->plant, .booking = booking},
		    0,
		    xasprintf("%s\1%020" PRId64 "%s", cluster, booking->event->began,
			      booking->event->name));
	}
	lines_sort(lines, by_order);
}

/* A share of an idle reservation is no job, and has no size. */
static void gather_jobs(const struct manner *manner, struct lines *lines, unsigned by)
{
	FOR_EACH_LINE(line, manner)
		if (line->jobs > 0)
			add(lines, *line, by, NULL);
	lines_sort(lines, by_order);
}

static void gather_accounts(const struct manner *manner, struct lines *lines)
{
	gather_jobs(manner, lines, BY_ACCOUNT);
}

static void gather_wckeys(const struct manner *manner, struct lines *lines)
{
	gather_jobs(manner, lines, BY_WCKEY);
}

/* clang-format off */
static const struct report reports[] = {
	{"cluster", "Utilization", 2, "Cluster Utilization",
	 "Cluster,Allocated,Down,PlannedDown,Idle,Reserved,Reported", gather_clusters, .is_of_cluster = true},
	{"cluster", "AccountUtilizationByUser", 1, "Cluster/Account/User Utilization",
	 "Cluster,Account,Login,Proper,Used,Energy", .gather = gather_tree},
	{"cluster", "UserUtilizationByAccount", 2, "Cluster/User/Account Utilization",
	 "Cluster,Login,Proper,Account,Used,Energy", .gather = gather_users},
	{"cluster", "UserUtilizationByWCKey", 18, "Cluster/User/WCKey Utilization",
	 "Cluster,Login,Proper,WCKey,Used", .gather = gather_users_of_wckeys},
	{"cluster", "WCKeyUtilizationByUser", 1, "Cluster/WCKey/User Utilization",
	 "Cluster,WCKey,Login,Proper,Used", .gather = gather_wckeys_with_users},
	{"user", "TopUsage", 1, "Top Users", "Cluster,Login,Proper,Account,Used,Energy", .gather = gather_top},
	{"reservation", "Utilization", 1, "Reservation Utilization", "Cluster,Name,Start,End,Allocated,Idle",
	 gather_reservations, .is_of_cluster = true, .is_of_reservations = true},
	{"job", "SizesByAccount", 1, "Job Sizes", "Cluster,Account", gather_accounts, .is_of_sizes = true},
	{"job", "SizesByWCKey", 8, "Job Sizes by WCKey", "Cluster,WCKey", gather_wckeys, .is_of_sizes = true},
	{0},
};
/* clang-format on */

const struct report *report_find(const char *subject, const char *name)
{
	for (const struct report *report = reports; report->name; report++)
		if (word_means(subject, report->subject, 1) &&
		    word_means(name, report->name, report->least))
			return report;
	return NULL;
}
