/* What the scheduler shows besides jobs. */
#pragma once

#include "cli/contact.h"

#define SUBJECT(name) YH__INSPECT__SUBJECT__##name

/* The reply is for message_free. */
int inspection_fetch(Yh__Inspect__Subject subject, Yh__Reply **reply, struct error *error);
