/* A bounded memory of tokens. */
#include "node/supervisor/tokens.h"

#include <string.h>

#include "wire/limits.h"

/* Far more orders than one step gets between an order and its repeat. */
enum { TOKENS_KEPT = 4096 };

void tokens_release(struct tokens *tokens)
{
	buffer_release(&tokens->recent);
}

bool tokens_admit(struct tokens *tokens, struct bytes token)
{
	struct buffer *recent = &tokens->recent;

	if (token.size != RPC_TOKEN_SIZE)
		return false;
	for (size_t at = 0; at < buffer_size(recent); at += RPC_TOKEN_SIZE)
		if (memcmp(buffer_data(recent) + at, token.data, RPC_TOKEN_SIZE) == 0)
			return false;
	if (buffer_size(recent) == TOKENS_KEPT * RPC_TOKEN_SIZE)
		buffer_consume(recent, RPC_TOKEN_SIZE);
	buffer_append(recent, token.data, RPC_TOKEN_SIZE);
	return true;
}
