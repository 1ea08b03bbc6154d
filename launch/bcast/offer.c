/* Prepares a broadcast's offer. */
#include "launch/bcast/offer.h"

#include <string.h>

#include "base/clock.h"
#include "launch/bcast/hash.h"
#include "launch/bcast/libraries.h"
#include "wire/message.h"

static Yh__Offer__Entry describe(const struct cargo_item *item, bool preserve, mode_t mask)
{
	Yh__Offer__Entry entry = YH__OFFER__ENTRY__INIT;
	mode_t mode = item->status.st_mode;

	entry.kind = S_ISREG(mode)   ? YH__OFFER__ENTRY__KIND__FILE
		     : S_ISDIR(mode) ? YH__OFFER__ENTRY__KIND__DIRECTORY
				     : YH__OFFER__ENTRY__KIND__LINK;
	entry.path = item->path;
	entry.target = item->target;
	entry.mode = mode & (preserve ? ALLPERMS : ACCESSPERMS & ~mask);
	if (S_ISREG(mode)) /* the copy may have another owner, whose rights these would give away */
		entry.mode &= ~(S_ISUID | S_ISGID);
	if (preserve) {
		MESSAGE_SET(&entry, accessed, clock_nanoseconds(item->status.st_atim));
		MESSAGE_SET(&entry, modified, clock_nanoseconds(item->status.st_mtim));
	}
	if (item->size) {
		MESSAGE_SET(&entry, size, item->size);
		MESSAGE_SET(&entry, checksum, item->checksum);
		MESSAGE_SET(&entry, digest,
			    bytes_field((struct bytes){item->digest, sizeof(item->digest)}));
	}
	return entry;
}

/* The last part of a path, or of where it leads if that is "." or "..". */
static char *name_of(const char *source)
{
	AUTO_FREE char *path = xstrdup(source);

	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
		path[--length] = '\0';
	const char *name = basename(path);
	AUTO_FREE char *real =
		!strcmp(name, ".") || !strcmp(name, "..") ? realpath(path, NULL) : NULL;

	return xstrdup(real ? basename(real) : name);
}

static Yh__Offer *write_offer(const struct bcast_options *options, const struct cargo *cargo)
{
	AUTO_FREE Yh__Offer__Entry *entries = xcalloc(cargo->count, sizeof(*entries));
	AUTO_FREE Yh__Offer__Entry **pointers = xcalloc(cargo->count, sizeof(void *));
	AUTO_FREE char *name = name_of(options->source);
	Yh__Offer offer = YH__OFFER__INIT;
	mode_t mask = umask(0);

	umask(mask);
	for (size_t i = 0; i < cargo->count; i++) {
		entries[i] = describe(&cargo->items[i], options->preserve, mask);
		pointers[i] = &entries[i];
	}
	offer.destination = (char *)options->destination;
	offer.directory = (char *)options->directory;
	offer.name = name;
	offer.entries = pointers;
	offer.n_entries = cargo->count;
	MESSAGE_SET(&offer, force, options->force);
	return message_copy(&offer);
}

int offer_prepare(const struct bcast_options *options, struct cargo *cargo, Yh__Offer **offer,
		  struct error *error)
{
	int result = codec_load(options->codec, error);

	if (result == 0)
		result = cargo_add(cargo, options->source, "", options->recursive, error);
	if (result == 0 && options->sends_libraries)
		result = libraries_add(cargo, options->excluded, error);
	if (result == 0)
		result = hash_cargo(cargo, error);
	if (result == 0)
		*offer = write_offer(options, cargo);
	return result;
}
