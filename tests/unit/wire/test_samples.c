/*
 * Messages of earlier versions, with every field set, must still read whole. With the name of a
 * file as its argument, this writes the samples of the present version instead.
 */
#include <fcntl.h>
#include <glob.h>
#include <string.h>

#include "base/file.h"
#include "tests/unit/unit.h"
#include "wire/frame.h"
#include "wire/message.h"
#include "wire/proto/control.pb-c.h"
#include "wire/proto/order.pb-c.h"
#include "wire/proto/script.pb-c.h"
#include "wire/proto/step.pb-c.h"
#include "wire/proto/tree.pb-c.h"

enum { DEEPEST = 6 };

static const ProtobufCMessageDescriptor *const roots[] = {
	&yh__hello__descriptor,	  &yh__request__descriptor,    &yh__reply__descriptor,
	&yh__opening__descriptor, &yh__answer__descriptor,     &yh__order__descriptor,
	&yh__finding__descriptor, &yh__credential__descriptor, &yh__launch__descriptor,
	&yh__command__descriptor, &yh__outcome__descriptor,    &yh__script_launch__descriptor,
};

static void *make_full(const ProtobufCMessageDescriptor *type, unsigned variant, unsigned depth);

static void fill(void *place, const ProtobufCFieldDescriptor *field, unsigned variant,
		 unsigned depth)
{
	const ProtobufCEnumDescriptor *words = field->descriptor;

	if (field->type == PROTOBUF_C_TYPE_STRING)
		*(char **)place = xstrdup(field->name);
	else if (field->type == PROTOBUF_C_TYPE_BYTES)
		*(ProtobufCBinaryData *)place = (ProtobufCBinaryData){2, xmemdup("ab", 2)};
	else if (field->type == PROTOBUF_C_TYPE_MESSAGE)
		*(void **)place = make_full(field->descriptor, variant, depth + 1);
	else if (field->type == PROTOBUF_C_TYPE_ENUM)
		*(int *)place = words->values[variant % words->n_values].value;
	else
		*(uint32_t *)place = field->type == PROTOBUF_C_TYPE_BOOL ? 1 : field->id;
}

/* Of a oneof it sets the first member from the variant's place on. */
static void *make_full(const ProtobufCMessageDescriptor *type, unsigned variant, unsigned depth)
{
	char *message = xcalloc(1, type->sizeof_message);

	protobuf_c_message_init(type, message);
	for (unsigned i = 0; i < type->n_fields; i++) {
		const ProtobufCFieldDescriptor *field =
			&type->fields[(i + variant) % type->n_fields];
		void *place = message + field->offset, *count = message + field->quantifier_offset;
		bool is_choice = field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF;

		if ((depth > DEEPEST && field->label != PROTOBUF_C_LABEL_REQUIRED) ||
		    (is_choice && *(uint32_t *)count))
			continue;
		if (field->label == PROTOBUF_C_LABEL_REPEATED) {
			*(size_t *)count = 1;
			place = *(void **)place = xcalloc(1, sizeof(ProtobufCBinaryData));
		} else if (field->quantifier_offset) {
			*(uint32_t *)count = is_choice ? field->id : 1;
		}
		fill(place, field, variant, depth);
	}
	return message;
}

/* Each frame's body is the name of its message's type. */
static int write_samples(const char *path)
{
	AUTO_BUFFER struct buffer samples = {0};

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		for (unsigned variant = 0; variant < roots[i]->n_fields; variant++) {
			AUTO_MESSAGE void *message = make_full(roots[i], variant, 0);
			const char *name = roots[i]->name;

			frame_write(&samples, NULL, message,
				    (struct bytes){(const uint8_t *)name, strlen(name) + 1});
		}
	}
	return file_write_whole(path, buffer_bytes(&samples), NULL) < 0;
}

static void assert_understood(const ProtobufCMessage *message)
{
	const ProtobufCMessageDescriptor *type = message->descriptor;

	if (message->n_unknown_fields)
		fail_msg("%s has lost its field %u", type->name, message->unknown_fields[0].tag);
	for (const ProtobufCFieldDescriptor *field = type->fields;
	     field < type->fields + type->n_fields; field++) {
		void *const *place = (const void *)((const char *)message + field->offset);
		const void *count = (const char *)message + field->quantifier_offset;

		if (field->type != PROTOBUF_C_TYPE_MESSAGE || !*place ||
		    (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF &&
		     *(const uint32_t *)count != field->id))
			continue;
		assert_understood(field->label == PROTOBUF_C_LABEL_REPEATED ? *(void **)*place
									    : *place);
	}
}

static void assert_reads(const struct frame *frame)
{
	AUTO_BUFFER struct buffer again = {0};
	size_t root = 0;

	while (root < ARRAY_SIZE(roots) - 1 &&
	       strcmp(roots[root]->name, (const char *)frame->body.data) != 0)
		root++;
	assert_string_equal(roots[root]->name, (const char *)frame->body.data);
	AUTO_MESSAGE ProtobufCMessage *message = frame_open(frame, NULL, roots[root]);

	assert_non_null(message);
	assert_understood(message);
	message_pack(message, &again);
	assert_int_equal(buffer_size(&again), frame->message.size);
	assert_memory_equal(buffer_data(&again), frame->message.data, frame->message.size);
}

TEST(the_messages_of_every_earlier_version_read_whole)
{
	glob_t files;

	assert_int_equal(glob(FIXTURES "/*/messages", 0, NULL, &files), 0);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		AUTO_BUFFER struct buffer samples = {0};
		struct frame frame;

		assert_true(file_read(AT_FDCWD, files.gl_pathv[i], 4 * MIB, &samples) >= 0);
		assert_true(buffer_size(&samples) > 0);
		while (frame_take(&samples, MIB, &frame) > 0)
			assert_reads(&frame);
		assert_int_equal(buffer_size(&samples), 0);
	}
	globfree(&files);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_messages_of_every_earlier_version_read_whole),
	};

	return argc == 2 ? write_samples(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
