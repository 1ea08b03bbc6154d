/* What a supervisor and its yhpmixd agree on, beside the messages. */
#pragma once

#include "node/pmix.pb-c.h"
#include "wire/frame.h"

/* The most data in one note that travels on the tree. */
#define NOTE_DATA_LIMIT (255 * KIB)
/* Of any frame. The setup is the largest, with a number for every rank. */
#define NOTE_FRAME_LIMIT (64 * MIB)

/* The namespace of the servers themselves, in which the ranks are the nodes. */
#define NOTE_SERVER_NAME "yhpmixd"

#define NOTE_KIND(name) YH__PMIX_NOTE__KIND__##name

static inline Yh__PmixNote note_of(Yh__PmixNote__Kind kind, uint32_t number)
{
	Yh__PmixNote note = YH__PMIX_NOTE__INIT;

	note.kind = kind;
	MESSAGE_SET(&note, number, number);
	return note;
}

/* The next whole note in `input`, to be freed with message_free, or NULL. */
static inline Yh__PmixNote *note_take(struct buffer *input)
{
	struct frame frame;

	if (frame_take(input, NOTE_FRAME_LIMIT, &frame) <= 0)
		return NULL;
	return frame_open(&frame, NULL, &yh__pmix_note__descriptor);
}
