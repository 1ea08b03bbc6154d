/* The supervisor of a batch job's script. It has a link only while it receives that. */
#pragma once

#include "node/supervisor/context.h"

struct script;

/* While we are root: makes the file for the script, which only its user can read. */
int script_make_file(const Yh__Parcel__Handover *handover, struct error *error);

/* Takes that file, and borrows `handover`. We must be the user by now. */
struct script *script_create(const struct member_context *context,
			     const Yh__Parcel__Handover *handover, int file);
void script_destroy(struct script *script);

/* A link from the controller. Any after the first that brought the script is only acknowledged. */
void script_take_link(struct script *script, const Yh__Parcel__Handover *handover,
		      struct stream *parent);
/* Any other parcel from yhd. */
void script_obey(struct script *script, const Yh__Parcel *parcel);
/* SIGCHLD, or one that asks the supervisor to end. */
void script_take_signal(struct script *script, int number);

/* For yhd. It borrows from the script. */
void script_describe(struct script *script, Yh__Parcel__Status *status);
/* It has ended, and yhd has no more need of us. */
bool script_is_done(const struct script *script);
