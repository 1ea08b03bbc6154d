/* yhacct's fields: its own, and yhstat's for what a step has used. */
#pragma once

#include "cli/acct/rows.h"

/* Their rows are struct acct_row. The caller frees the table. */
struct sheet_field *acct_fields_create(void);
/* Whether a job has it from its steps. */
bool acct_field_needs_steps(const struct sheet_field *field);

/* With a unit of 0, in the largest that divides it. */
void write_memory(struct buffer *text, uint64_t bytes, char unit);
