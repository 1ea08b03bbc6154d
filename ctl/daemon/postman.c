/* MailProg -s SUBJECT ADDRESS, with no shell between, and an empty body. */
#include "ctl/daemon/postman.h"

#include "base/io/hook.h"
#include "base/log.h"
#include "ctl/core/manage/mail.h"

enum { MOST_RUNNING = 4, MOST_WAITING = 100000, TIMEOUT_SECONDS = 60 };

struct round {
	struct postman *postman;
	struct letter *letter; /* NULL while it is free */
	struct hook *hook;
};

struct postman {
	struct controller *controller;
	struct list waiting;
	size_t waiting_count;
	struct round rounds[MOST_RUNNING];
};

static void on_done(void *owner, const char *failure);

static void take_next(struct round *round)
{
	struct postman *postman = round->postman;
	struct letter *letter = LIST_FIRST_OF(&postman->waiting, struct letter, item);

	if (!letter || round->letter)
		return;
	const struct hook_plan plan = {
		.program = postman->controller->conf->jobs.mail_program,
		.arguments = (char *[]){"-s", letter->subject, letter->address, NULL},
		.environment = letter->environment.items,
		.timeout = TIMEOUT_SECONDS,
	};

	list_remove(&postman->waiting, &letter->item);
	postman->waiting_count--;
	round->letter = letter;
	round->hook = hook_start(postman->controller->loop, &plan, on_done, round);
}

static void on_done(void *owner, const char *failure)
{
	struct round *round = owner;

	if (failure)
		log_warning("the mail \"%s\" to %s was not sent: %s", round->letter->subject,
			    round->letter->address, failure);
	round->hook = NULL;
	letter_destroy(TAKE(round->letter));
	take_next(round);
}

void postman_send(struct postman *postman, struct order *order)
{
	struct letter *letter = TAKE(order->letter);

	order_destroy(order);
	if (postman->waiting_count == MOST_WAITING) {
		log_warning("the mail \"%s\" to %s was not sent: %d others wait for MailProg",
			    letter->subject, letter->address, MOST_WAITING);
		letter_destroy(letter);
		return;
	}
	list_append(&postman->waiting, &letter->item);
	postman->waiting_count++;
	for (size_t i = 0; i < MOST_RUNNING; i++)
		take_next(&postman->rounds[i]);
}

struct postman *postman_create(struct controller *controller)
{
	struct postman *postman = NEW(struct postman);

	postman->controller = controller;
	for (size_t i = 0; i < MOST_RUNNING; i++)
		postman->rounds[i].postman = postman;
	return postman;
}

void postman_destroy(struct postman *postman)
{
	if (postman->waiting_count)
		log_warning("%zu mails were not sent", postman->waiting_count);
	LIST_FOR_EACH(struct letter, letter, &postman->waiting, item)
		letter_destroy(letter);
	for (size_t i = 0; i < MOST_RUNNING; i++) {
		hook_destroy(postman->rounds[i].hook);
		letter_destroy(postman->rounds[i].letter);
	}
	free(postman);
}
