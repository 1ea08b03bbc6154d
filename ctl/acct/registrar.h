/* The registry in the database. Each reply is for message_free. */
#pragma once

#include "ctl/acct/visit.h"

/* Brings the registry in memory up to the database's, which another yhdbd may have changed. */
int registrar_catch_up(const struct visit *visit);

int registrar_amend(const struct visit *visit, const Yh__Amend *request, Yh__Amended **reply);
int registrar_read(const struct visit *visit, const Yh__ReadRegistry *request,
		   Yh__RegistryNews **reply);

/* Adds what `other` has and this one lacks, and all that is about its clusters. */
int registrar_merge(const struct visit *visit, const struct registry *other);
