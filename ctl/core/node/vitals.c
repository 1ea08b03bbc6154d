/* Keeps a node's latest word on its platform and its load. */
#include "ctl/core/node/vitals.h"

#include "ctl/core/limits.h"
#include "wire/message.h"

static bool is_modest(const void *message)
{
	return message && protobuf_c_message_get_packed_size(message) <= LIMIT_NAME;
}

void vitals_note_platform(struct vitals *vitals, const Yh__Platform *platform)
{
	if (!vitals || !is_modest(platform))
		return;
	message_free(vitals->platform);
	vitals->platform = message_copy(platform);
}

void vitals_note_figures(struct vitals *vitals, const Yh__Vitals *figures)
{
	if (!vitals || !is_modest(figures))
		return;
	message_free(vitals->figures);
	vitals->figures = message_copy(figures);
}

void vitals_release(struct vitals *vitals)
{
	message_free(TAKE(vitals->platform));
	message_free(TAKE(vitals->figures));
}
