/* What a node has last said of itself. It is not stored: a new controller pings all at once. */
#pragma once

#include "wire/proto/vitals.pb-c.h"

/* Each is NULL until the node has said. */
struct vitals {
	Yh__Platform *platform;
	Yh__Vitals *figures;
};

/* These two copy. They do nothing if either argument is NULL, or the message is oversized. */
void vitals_note_platform(struct vitals *vitals, const Yh__Platform *platform);
void vitals_note_figures(struct vitals *vitals, const Yh__Vitals *figures);
void vitals_release(struct vitals *vitals);
