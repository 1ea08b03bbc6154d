/* The first frame of a link. */
#include "fanout/opening.h"

#include <endian.h>

#include "wire/frame.h"
#include "wire/limits.h"

struct key opening_order_key(const struct cluster_keys *keys)
{
	return key_derive(&keys->cluster, "orders", (struct bytes){0});
}

struct key opening_proof(const Yh__Opening *opening, const struct key *tree_key)
{
	AUTO_BUFFER struct buffer context = {0};

	buffer_append(&context, opening->random.data, opening->random.len);
	buffer_append(&context, &(uint8_t){opening->cipher}, 1);
	buffer_append(&context, &(uint32_t){htole32(opening->strand)}, sizeof(uint32_t));
	buffer_append_text(&context, opening->node);
	return key_derive(tree_key, "opening", buffer_bytes(&context));
}

int opening_check(const Yh__Opening *opening, const struct key *tree_key, struct error *error)
{
	struct key proof = opening_proof(opening, tree_key);

	if (opening->version != WIRE_VERSION)
		return FAIL(error, EPROTONOSUPPORT, "it speaks protocol version %u, the caller %u",
			    WIRE_VERSION, opening->version);
	if (opening->random.len != OPENING_RANDOM_SIZE ||
	    !key_equals(&proof, field_bytes(opening->proof)))
		return FAIL(error, EKEYREJECTED, "the caller does not have the key");
	if (!seal_has_cipher(opening->cipher))
		return FAIL(error, EOPNOTSUPP, "its processor lacks the cipher that was chosen");
	return 0;
}

struct opening_reader {
	struct stream *stream;
	struct loop_timer deadline;
	opening_arrived *arrived;
	void *owner;
};

static void conclude(struct opening_reader *reader, const Yh__Opening *opening)
{
	struct loop *loop = reader->stream->loop;

	loop_timer_stop(loop, &reader->deadline);
	loop_free_later(loop, reader);
	reader->arrived(reader->owner, reader->stream, opening);
}

static void on_readable(void *owner)
{
	struct opening_reader *reader = owner;
	struct frame frame;
	int taken = frame_take(&reader->stream->input, TREE_OPENING_LIMIT, &frame);
	AUTO_MESSAGE Yh__Opening *opening =
		taken > 0 ? frame_open(&frame, NULL, &yh__opening__descriptor) : NULL;

	if (taken)
		conclude(reader, opening);
}

static void on_end(void *owner, int error UNUSED)
{
	conclude(owner, NULL);
}

static void on_deadline(void *owner)
{
	conclude(owner, NULL);
}

struct opening_reader *opening_await(struct stream *stream, int64_t timeout,
				     opening_arrived *arrived, void *owner)
{
	struct opening_reader *reader = NEW(struct opening_reader);

	*reader = (struct opening_reader){.stream = stream, .arrived = arrived, .owner = owner};
	stream->readable = on_readable;
	stream->end = on_end;
	stream->owner = reader;
	loop_timer_start(stream->loop, &reader->deadline, timeout, on_deadline, reader);
	return reader;
}

void opening_reader_destroy(struct opening_reader *reader)
{
	if (!reader)
		return;
	loop_timer_stop(reader->stream->loop, &reader->deadline);
	stream_close(reader->stream);
	free(reader);
}

void opening_refuse(struct stream *stream, const char *text, bool transient)
{
	Yh__Answer__Refusal refusal = YH__ANSWER__REFUSAL__INIT;
	Yh__Answer answer = YH__ANSWER__INIT;

	refusal.text = (char *)text;
	MESSAGE_SET(&refusal, transient, transient);
	answer.body_case = YH__ANSWER__BODY_REFUSAL;
	answer.refusal = &refusal;
	frame_send(stream, NULL, &answer);
	stream_close(stream);
}
