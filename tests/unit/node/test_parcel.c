/* Parcels between yhd and a supervisor. */
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "node/parcel.h"
#include "tests/unit/unit.h"

static void send_and_receive(size_t text_size)
{
	Yh__Parcel__Status status = YH__PARCEL__STATUS__INIT;
	Yh__Parcel parcel = YH__PARCEL__INIT;
	AUTO_MESSAGE Yh__Parcel *received = NULL;
	AUTO_FREE char *text = memset(xcalloc(text_size + 1, 1), 'x', text_size);
	int channel[2], pipe_ends[2], passed;
	char byte;

	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, channel), 0);
	assert_int_equal(pipe(pipe_ends), 0);
	status.failure = text;
	parcel.body_case = YH__PARCEL__BODY_STATUS;
	parcel.status = &status;
	assert_int_equal(parcel_receive(channel[1], &received, &passed), -EAGAIN);
	assert_int_equal(parcel_send(channel[0], &parcel, pipe_ends[1]), 0);
	close(channel[0]);
	assert_int_equal(parcel_receive(channel[1], &received, &passed), 0);
	assert_string_equal(received->status->failure, text);
	assert_int_equal(write(passed, "!", 1), 1);
	assert_int_equal(read(pipe_ends[0], &byte, 1), 1);
	assert_int_equal(parcel_receive(channel[1], &received, &passed), -EPIPE);
}

TEST(a_parcel_carries_a_descriptor)
{
	send_and_receive(10);
}

TEST(one_too_long_for_a_packet_does_too)
{
	send_and_receive(3 * MIB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_parcel_carries_a_descriptor),
		cmocka_unit_test(one_too_long_for_a_packet_does_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
