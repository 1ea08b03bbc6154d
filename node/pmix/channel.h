/* The two sockets to the supervisor. The process ends when either does. */
#pragma once

#include "node/pmix_note.h"

/* They come as stdin and stdout. Afterwards, what libpmix prints cannot get into them. */
void channel_open(void);
/* From any thread. On return the supervisor can read it. */
void channel_send(const Yh__PmixNote *note);
/* Waits for a note, which is to be freed with message_free. */
Yh__PmixNote *channel_receive(struct buffer *input);
