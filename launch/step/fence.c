/* Sends a fence's result down the tree. */
#include "launch/step/fence.h"

#include "wire/proto/step.pb-c.h"

void fence_release(struct tree *tree, const struct tree_gather *fence)
{
	AUTO_BUFFER struct buffer pieces = {0};

	for (size_t i = 0; i < fence->fact_count; i++) {
		struct bytes piece = fence->facts[i].key;

		if (buffer_size(&pieces) + piece.size > TREE_RECORD_SIZE) {
			tree_broadcast(tree, TREE_RESULTS, YH__STEP_TAG__TAG_FENCE_DATA,
				       buffer_bytes(&pieces));
			buffer_clear(&pieces);
		}
		buffer_append(&pieces, piece.data, MIN(piece.size, TREE_RECORD_SIZE));
	}
	tree_broadcast(tree, TREE_RESULTS, YH__STEP_TAG__TAG_FENCE_END, buffer_bytes(&pieces));
	tree_forget(tree, fence->id);
}
