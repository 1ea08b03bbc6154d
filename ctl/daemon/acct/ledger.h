/* The way to whoever keeps the accounts: the controller's own desk, or yhdbd and its backup. */
#pragma once

#include "ctl/acct/desk.h"
#include "ctl/daemon/context.h"

struct ledger;

int ledger_open(struct controller *controller, struct ledger **opened, struct error *error);
/* What is unanswered is answered or fails. */
void ledger_destroy(struct ledger *ledger);

/* Copies the request. One without an asker is the controller's own. The answer comes later. */
void ledger_ask(struct ledger *ledger, const Yh__AccountingRequest *request,
		desk_answered *answered, void *owner);
/* Copies the controller's own database, if it has one. `answered` gets no reply. */
void ledger_copy(struct ledger *ledger, const char *path, desk_answered *answered, void *owner);
