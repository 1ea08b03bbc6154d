/* The words and lists of binding rules, which yhrun checks and supervisors apply. */
#pragma once

#include "base/error.h"
#include "base/set/rangeset.h"
#include "wire/proto/binding.pb-c.h"

typedef Yh__Binding__Rule binding_rule;
typedef Yh__Binding__Rule__Kind binding_kind;
#define BIND(kind) YH__BINDING__RULE__KIND__##kind
#define SPREAD(kind) YH__BINDING__SPREAD__##kind

enum binding_subject { BINDING_CPUS, BINDING_MEMORY, BINDING_GPUS };

/* Reads a value such as "verbose,map_cpu:0,2" over what `rule` has. The rule owns its list. */
int binding_parse(enum binding_subject subject, const char *text, binding_rule *rule,
		  struct error *error);
/* "cores" or "map_cpu:". It is "none" for a kind that the subject does not take. */
const char *binding_name(enum binding_subject subject, binding_kind kind);
/* A line for each word that the subject takes, for the caller to free. */
char *binding_help(enum binding_subject subject);

/* Adds the numbers that a rule's list gives a node's task. The list repeats as needed. */
int binding_pick(const binding_rule *rule, uint32_t task, struct rangeset *numbers,
		 struct error *error);

/* "block", "cyclic", "fcyclic" or "*". */
const char *binding_spread_name(Yh__Binding__Spread spread);
