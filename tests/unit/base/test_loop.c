/* The loop, its streams and its workers. Every test runs on io_uring and on epoll. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/io/socket.h"
#include "base/io/worker.h"
#include "tests/unit/unit.h"

static struct loop *loop;

static struct loop *need_loop(void)
{
	struct error error;

	if (loop_create(&loop, &error) < 0) {
		print_message("%s\n", error.text);
		skip();
	}
	assert_string_equal(loop_backend_name(loop), getenv("YH_IO"));
	return loop;
}

static void count(void *counter, int result UNUSED)
{
	++*(int *)counter;
}

struct alarm {
	struct loop_timer timer;
	struct buffer *log;
	char name;
};

static void ring(void *owner)
{
	struct alarm *alarm = owner;

	buffer_append(alarm->log, &alarm->name, 1);
}

TEST(timers_fire_by_deadline_and_stopped_ones_never)
{
	AUTO(loop) own = need_loop();
	AUTO_BUFFER struct buffer log = {0};
	struct alarm alarms[] = {{.name = 'c'}, {.name = 'a'}, {.name = 'x'}, {.name = 'b'}};
	static const int64_t delays[] = {600, 0, 1, 300};

	for (size_t i = 0; i < ARRAY_SIZE(alarms); i++) {
		alarms[i].log = &log;
		loop_timer_start(own, &alarms[i].timer, delays[i] * MILLISECOND, ring, &alarms[i]);
	}
	loop_timer_stop(own, &alarms[2].timer);
	loop_run(own);
	assert_string_equal(buffer_text(&log), "abc");
}

TEST(a_cancelled_operation_never_calls_back)
{
	AUTO(loop) own = need_loop();
	struct loop_op idle = {0}, ready = {0};
	int ends[2], calls = 0;

	assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
	loop_await_readable(own, &idle, ends[0], count, &calls);
	loop_await_writable(own, &ready, ends[1], count, &calls);
	assert_int_equal(loop_cancel(own, &idle), -ECANCELED);
	loop_cancel(own, &ready);
	loop_run(own);
	assert_int_equal(calls, 0);
	close(ends[0]);
	close(ends[1]);
}

TEST(more_operations_than_the_ring_holds_all_finish)
{
	AUTO(loop) own = need_loop();
	struct loop_op ops[400] = {0};
	int calls = 0;

	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		loop_await_readable(own, &ops[i], open("/dev/null", O_RDONLY), count, &calls);
	loop_run(own);
	assert_int_equal(calls, ARRAY_SIZE(ops));
	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		close(ops[i].fd);
}

struct peer {
	struct stream *stream;
	struct acceptor *acceptor;
	struct buffer received;
	int error;
};

static void take_input(void *owner)
{
	struct peer *peer = owner;
	struct buffer *input = &peer->stream->input;

	buffer_append(&peer->received, buffer_data(input), buffer_size(input));
	buffer_clear(input);
}

static void hang_up(void *owner)
{
	stream_close(((struct peer *)owner)->stream);
}

static void note_end(void *owner, int error)
{
	((struct peer *)owner)->error = error;
	hang_up(owner);
}

static void attach(struct peer *peer, struct stream *stream)
{
	peer->stream = stream;
	stream->readable = take_input;
	stream->drained = hang_up;
	stream->end = note_end;
	stream->owner = peer;
}

static void accept_one(void *owner, int socket)
{
	struct peer *peer = owner;

	attach(peer, socket_stream(loop, socket));
	acceptor_destroy(peer->acceptor);
}

static int listen_on_loopback(union address *address)
{
	int listener = socket_listen("127.0.0.1", 0, NULL);

	assert_int_equal(getsockname(listener, &address->any, &(socklen_t){sizeof(*address)}), 0);
	return listener;
}

TEST(a_stream_delivers_far_more_than_a_socket_holds_and_then_its_end)
{
	AUTO(loop) own = need_loop();
	AUTO_BUFFER struct buffer data = {0};
	struct peer client = {0}, server = {.error = 1};
	union address address;

	for (uint32_t word = 0; word < 4 * MIB; word++)
		buffer_append(&data, &word, sizeof(word));
	server.acceptor = acceptor_create(own, listen_on_loopback(&address), accept_one, &server);
	attach(&client, socket_dial(own, &address));
	buffer_append(&client.stream->output, buffer_data(&data), buffer_size(&data));
	stream_flush(client.stream);
	loop_run(own);
	assert_int_equal(server.error, 0);
	assert_int_equal(buffer_size(&server.received), buffer_size(&data));
	assert_int_equal(
		memcmp(buffer_data(&server.received), buffer_data(&data), buffer_size(&data)), 0);
	buffer_release(&server.received);
}

TEST(a_refused_connection_ends_its_stream_with_the_cause)
{
	AUTO(loop) own = need_loop();
	struct peer client = {0};
	union address address;

	close(listen_on_loopback(&address));
	attach(&client, socket_dial(own, &address));
	buffer_append_text(&client.stream->output, "anyone?");
	stream_flush(client.stream);
	loop_run(own);
	assert_int_equal(client.error, -ECONNREFUSED);
}

struct errand {
	struct worker_task task;
	pthread_t worked_on;
	int *finished, place;
};

static void work(struct worker_task *task)
{
	CONTAINER_OF(task, struct errand, task)->worked_on = pthread_self();
}

static void note_done(struct worker_task *task)
{
	struct errand *errand = CONTAINER_OF(task, struct errand, task);

	assert_false(pthread_equal(errand->worked_on, pthread_self()));
	assert_int_equal((*errand->finished)++, errand->place);
}

TEST(a_worker_works_off_the_loop_and_reports_in_order)
{
	AUTO(loop) own = need_loop();
	struct worker *worker = worker_create(own);
	struct errand errands[100];
	int finished = 0;

	for (int i = 0; i < 100; i++) {
		errands[i] = (struct errand){
			{.work = work, .done = note_done}, pthread_self(), &finished, i};
		worker_submit(worker, &errands[i].task);
	}
	loop_run(own);
	assert_int_equal(finished, 100);
	worker_destroy(worker);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(timers_fire_by_deadline_and_stopped_ones_never),
		cmocka_unit_test(a_cancelled_operation_never_calls_back),
		cmocka_unit_test(more_operations_than_the_ring_holds_all_finish),
		cmocka_unit_test(a_stream_delivers_far_more_than_a_socket_holds_and_then_its_end),
		cmocka_unit_test(a_refused_connection_ends_its_stream_with_the_cause),
		cmocka_unit_test(a_worker_works_off_the_loop_and_reports_in_order),
	};

	setenv("YH_IO", "io_uring", true);
	int failures = cmocka_run_group_tests_name("io_uring", tests, NULL, NULL);

	setenv("YH_IO", "epoll", true);
	return failures + cmocka_run_group_tests_name("epoll", tests, NULL, NULL);
}
