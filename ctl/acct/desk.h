/* A keeper on a thread of its own, which yields to everything else on the machine. */
#pragma once

#include "base/io/loop.h"
#include "ctl/acct/keeper.h"

struct desk;

/* Takes the keeper over. */
struct desk *desk_create(struct loop *loop, struct keeper *keeper);
/* Waits for what has been asked, and has it answered. */
void desk_destroy(struct desk *desk);

/* Gets a reply, which it borrows, or else a negative errno and its cause. */
typedef void desk_answered(void *owner, const Yh__AccountingReply *reply, int result,
			   const char *cause);

/* Copies its arguments. Requests are answered in order. */
void desk_ask(struct desk *desk, const Yh__AccountingRequest *request,
	      const struct conf_retention *retention, desk_answered *answered, void *owner);

typedef int desk_chore(struct database *database, const char *argument, struct error *error);

/* Lends the thread and the database to `chore`, in its turn. `answered` gets no reply. */
void desk_lend(struct desk *desk, desk_chore *chore, const char *argument, desk_answered *answered,
	       void *owner);
