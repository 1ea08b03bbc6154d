/* How large a frame's message may be. A longer one is refused on sight of its header. */
#pragma once

#include "base/util.h"

/* Before the peer has proved who it is. An opening holds a step's node list. */
#define RPC_HELLO_LIMIT (4 * KIB)
#define TREE_OPENING_LIMIT (2 * MIB)
#define TREE_ANSWER_LIMIT (4 * KIB)

/* Of a batch job. Its surroundings are its arguments and its environment. */
#define SCRIPT_LIMIT (4 * MIB)
#define SURROUNDINGS_LIMIT (2 * MIB)

#define RPC_REQUEST_LIMIT (8 * MIB)
#define RPC_REPLY_LIMIT (64 * MIB)
/* Room for a launch: Linux gives no process more than 6 MiB of arguments and environment. */
#define TREE_FRAME_LIMIT (16 * MIB)

/* Of a heterogeneous job or step. */
#define LIMIT_COMPONENTS 128

#define RPC_TOKEN_SIZE 16
