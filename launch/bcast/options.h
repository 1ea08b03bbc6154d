/* How files are to be sent, whether by yhbcast or by yhrun --bcast. */
#pragma once

#include "fanout/bcast/codec.h"

/* Zeroed, each field is the default. The configuration's are merged in. */
struct bcast_options {
	const char *source;
	const char *destination; /* a pattern */
	const char *directory;	 /* for a relative destination, or NULL for each node's TmpFS */
	bool force, preserve, recursive;
	bool sends_libraries;
	const char *excluded; /* the directories whose libraries stay behind, parted by commas */
	enum codec codec;
	uint32_t fanout, chunk_size;
};
