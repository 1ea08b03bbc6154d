/* Finds, sends and withdraws the program that yhrun sends along. */
#include "launch/step/shipment.h"

#include <string.h>
#include <unistd.h>

#define DEFAULT_NAME "slurm_bcast_%j.%s_%N"

static char *try_directory(const struct place *place, const char *directory, size_t length,
			   const char *name)
{
	AUTO_FREE char *inner =
		xasprintf("%.*s%s%s", (int)length, directory, length ? "/" : "", name);
	AUTO_FREE char *path =
		*inner == '/' ? xstrdup(inner) : xasprintf("%s/%s", place->directory, inner);
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || access(path, X_OK) < 0)
		return NULL;
	return TAKE(path);
}

/* By way of PATH, and then in the working directory. */
static char *find_program(const struct place *place, const char *name)
{
	const char *path = strchr(name, '/') ? "" : getenv("PATH") ?: "";

	for (size_t length; *path; path += length + (path[length] == ':')) {
		char *found = try_directory(place, path, length = strcspn(path, ":"), name);

		if (found)
			return found;
	}
	return try_directory(place, "", 0, name);
}

int shipment_find(struct shipment *shipment, const struct launch_options *options,
		  const struct place *place, struct error *error)
{
	const struct bcast_options *asked = &options->step.bcast;
	const char *destination = asked->destination;

	if (!destination)
		return 0;
	shipment->options = *asked;
	shipment->options.force = shipment->options.preserve = true;
	shipment->options.source = find_program(place, options->arguments[0]);
	if (!shipment->options.source)
		return FAIL(error, ENOENT, "--bcast: there is no executable file %s here to send",
			    options->arguments[0]);
	if (*destination && !asked->directory)
		shipment->options.directory = place->directory;
	if (!*destination || destination[strlen(destination) - 1] == '/')
		shipment->options.destination = xasprintf("%s%s", destination, DEFAULT_NAME);
	return 0;
}

int shipment_pack(struct shipment *shipment, struct error *error)
{
	if (!shipment->options.source)
		return 0;
	return offer_prepare(&shipment->options, &shipment->cargo, &shipment->offer, error);
}

static void on_done(void *owner)
{
	struct shipment *shipment = owner;
	AUTO_STRINGS struct strings failures = {0};

	sender_explain(shipment->sender, &failures);
	for (size_t i = 0; i < failures.count; i++)
		sink_say(shipment->sink, "error: ", "%s", failures.items[i]);
	shipment->sent(shipment->owner, failures.count > 0);
}

void shipment_send(struct shipment *shipment, struct strands_context way, struct sink *sink,
		   shipment_sent *sent, void *owner)
{
	shipment->way = way;
	shipment->sink = sink;
	shipment->sent = sent;
	shipment->owner = owner;
	shipment->sender = sender_create(&(struct sender_context){
		.way = way,
		.options = &shipment->options,
		.cargo = &shipment->cargo,
		.is_for_step = true,
		.done = on_done,
		.owner = shipment,
	});
}

void shipment_review(struct shipment *shipment)
{
	if (shipment->sender)
		sender_review(shipment->sender);
}

bool shipment_withdraw(struct shipment *shipment)
{
	struct tree *tree = shipment->way.tree;
	const struct tree_gather *withdrawn =
		tree ? tree_gather(tree, YH__BCAST_GATHER__GATHER_WITHDRAWN) : NULL;

	if (!tree || withdrawn)
		return !tree || withdrawn->complete;
	tree_broadcast(tree, TREE_CONTROL, YH__BCAST_TAG__TAG_WITHDRAW, (struct bytes){0});
	tree_set_patience(tree, shipment->way.plan.patience);
	tree_expect(tree, YH__BCAST_GATHER__GATHER_WITHDRAWN);
	return false;
}
