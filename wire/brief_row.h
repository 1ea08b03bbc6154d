/* The numbers of one row in a JobList's brief_rows. */
#pragma once

enum {
	BRIEF_PLACE, /* how many whole rows come before it */
	BRIEF_ID,
	BRIEF_STATE,
	BRIEF_UID,
	BRIEF_PRIORITY,
	BRIEF_NODE_COUNT,
	BRIEF_ROW_LENGTH,
};
