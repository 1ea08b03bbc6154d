/* ask_all JOB sends the least request of each kind, about that job, and prints how each fares. */
#include <stdio.h>
#include <string.h>

#include "cli/contact.h"
#include "wire/message.h"

static void *make_least(const ProtobufCMessageDescriptor *type, uint32_t job)
{
	char *message = xcalloc(1, type->sizeof_message);

	protobuf_c_message_init(type, message);
	for (const ProtobufCFieldDescriptor *field = type->fields;
	     field < type->fields + type->n_fields; field++) {
		void *place = message + field->offset;

		if (field->label != PROTOBUF_C_LABEL_REQUIRED)
			continue;
		if (field->type == PROTOBUF_C_TYPE_STRING)
			*(char **)place = xstrdup("x");
		else if (field->type == PROTOBUF_C_TYPE_MESSAGE)
			*(void **)place = make_least(field->descriptor, job);
		else if (strcmp(field->name, "job") == 0)
			*(uint32_t *)place = job;
	}
	return message;
}

static void on_answer(void *loop, const Yh__Reply *reply)
{
	puts(reply->body_case == YH__REPLY__BODY_FAILURE ? reply->failure->text : "");
	loop_stop(loop);
}

int main(int argc, char **argv)
{
	const ProtobufCMessageDescriptor *type = &yh__request__descriptor;

	for (unsigned i = 0; argc == 2 && i < type->n_fields; i++) {
		const ProtobufCFieldDescriptor *field = &type->fields[i];
		AUTO_CONTACT struct contact contact = {0};
		Yh__Request request = YH__REQUEST__INIT;

		if (!(field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF))
			continue;
		if (contact_open(&contact, NULL) < 0)
			return EXIT_FAILURE;
		AUTO_MESSAGE void *body = make_least(field->descriptor, strtoul(argv[1], NULL, 10));

		request.body_case = field->id;
		memcpy((char *)&request + field->offset, &body, sizeof(body));
		printf("%s|", field->name);
		rpc_client_ask(contact.client, &request, on_answer, contact.loop);
		loop_run(contact.loop);
	}
	return argc == 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
