/* Programs of our own that yhd runs for work that may block. The first argument is the program. */
#pragma once

#include "base/text/strings.h"
#include "node/daemon/state.h"

struct helper;

/* `text` is what it has written to its stdout, which after a failure is the cause. */
typedef void helper_done(void *owner, bool has_failed, const char *text);

/* `variable` may be NULL. `done` may be called at once, and the result is then NULL. */
struct helper *helper_ask(struct node *node, const struct strings *arguments, char *variable,
			  helper_done *done, void *owner);
/* One that has `socket` as its stdout, and answers whoever is there. */
int helper_serve(struct node *node, const struct strings *arguments, char *variable, int socket,
		 struct error *error);
/* It goes on, but tells nobody. Accepts NULL. */
void helper_disown(struct helper *helper);
bool helpers_have_process(const struct node *node, pid_t pid);
/* Those that are running go on. */
void helpers_release(struct node *node);
