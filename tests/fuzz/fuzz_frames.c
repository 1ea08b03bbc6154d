/* Frames, as each kind of message that comes before its sender is known, and as a request. */
#include "tests/fuzz/fuzz.h"
#include "wire/frame.h"
#include "wire/limits.h"
#include "wire/message.h"
#include "wire/proto/control.pb-c.h"
#include "wire/proto/tree.pb-c.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const ProtobufCMessageDescriptor *const types[] = {
		&yh__hello__descriptor,	  &yh__opening__descriptor, &yh__answer__descriptor,
		&yh__failure__descriptor, &yh__request__descriptor,
	};
	AUTO_BUFFER struct buffer input = {0};
	struct frame frame;

	buffer_append(&input, data, size);
	while (frame_take(&input, RPC_HELLO_LIMIT, &frame) > 0) {
		assert(frame.message.size + frame.body.size < size);
		for (size_t i = 0; i < ARRAY_SIZE(types); i++)
			message_free(frame_open(&frame, NULL, types[i]));
	}
	return 0;
}
