/* Perl's way to libyhrm. A failure dies with the library's sentence. */
#define PERL_NO_GET_CONTEXT
#include "EXTERN.h"
#include "perl.h"
#include "XSUB.h"

#include "api/include/yhrm.h"

#define CHECK(call) if ((call) < 0) croak("%s", yhrm_error())
/* The arguments from `first` on, in memory that Perl frees. */
#define WORDS(first) list_words(aTHX_ ax + (first), items - (first))

static const char *const *list_words(pTHX_ I32 first, I32 count)
{
	const char **words = (const char **)SvPVX(sv_2mortal(newSV((count + 1) * sizeof(char *))));

	for (I32 i = 0; i < count; i++)
		words[i] = SvPV_nolen(PL_stack_base[first + i]);
	words[count] = NULL;
	return words;
}

static SV *make_row(pTHX_ const struct yhrm_table *table, size_t row)
{
	HV *hash = newHV();

	for (const char *const *key = yhrm_table_keys(table); *key; key++)
		hv_store(hash, *key, strlen(*key), newSVpv(yhrm_table_get(table, row, *key), 0), 0);
	return newRV_noinc((SV *)hash);
}

MODULE = YHRM		PACKAGE = YHRM

UV
submit(const char *script, ...)
    CODE:
	uint32_t job = 0;
	CHECK(yhrm_submit(script, WORDS(1), &job));
	RETVAL = job;
    OUTPUT:
	RETVAL

void
update(const char *jobs, ...)
    CODE:
	CHECK(yhrm_update(jobs, WORDS(1)));

void
cancel(const char *jobs)
    ALIAS:
	hold = 1
	release = 2
    CODE:
	CHECK((ix == 0 ? yhrm_cancel : ix == 1 ? yhrm_hold : yhrm_release)(jobs));

int
wait(const char *jobs)
    CODE:
	CHECK(yhrm_wait(jobs, &RETVAL));
    OUTPUT:
	RETVAL

void
jobs(const char *which = NULL)
    ALIAS:
	nodes = YHRM_NODES
	partitions = YHRM_PARTITIONS
    PPCODE:
	struct yhrm_table *table;
	CHECK(yhrm_query(ix, which, &table));
	for (size_t row = 0; row < yhrm_table_rows(table); row++)
		mXPUSHs(make_row(aTHX_ table, row));
	yhrm_table_free(table);

void
expand(const char *expression)
    PPCODE:
	char **names;
	CHECK(yhrm_hosts_expand(expression, &names));
	for (char **name = names; *name; name++)
		mXPUSHs(newSVpv(*name, 0));
	free(names);

SV *
fold(...)
    CODE:
	char *expression;
	CHECK(yhrm_hosts_fold(WORDS(0), &expression));
	RETVAL = newSVpv(expression, 0);
	free(expression);
    OUTPUT:
	RETVAL
