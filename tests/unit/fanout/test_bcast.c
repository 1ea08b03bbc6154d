/* A broadcast's course, and its chunks. */
#include "fanout/bcast/chunk.h"
#include "fanout/bcast/course.h"
#include "tests/unit/unit.h"
#include "wire/seal.h"

static struct course course_for(uint64_t bytes, uint32_t nodes)
{
	return course_choose(&(struct course_facts){bytes, nodes, .tree_width = 16});
}

TEST(the_course_follows_size_and_node_count)
{
	assert_int_equal(course_for(10 * KIB, 1000).kind, COURSE_SHARED);
	assert_int_equal(course_for(20 * MIB, 16).kind, COURSE_PAIR);
	assert_int_equal(course_for(5000 * MIB, 16).kind, COURSE_SINGLE);
	assert_int_equal(course_for(5000 * MIB, 16).width, 1);
	assert_int_equal(course_for(5000 * MIB, 10000).kind, COURSE_PAIR);
}

TEST(chunks_are_smaller_where_filling_the_pipeline_would_show)
{
	struct course_facts long_chain = {5000 * MIB, 200, .tree_width = 16, .fanout = 1};

	assert_int_equal(course_for(5000 * MIB, 64).chunk_size, CHUNK_LARGEST);
	assert_int_equal(course_for(20 * MIB, 64).chunk_size, 32 * KIB);
	assert_true(200 * course_choose(&long_chain).chunk_size <= BCAST_WINDOW / 2);
}

TEST(a_steps_program_keeps_to_its_tree)
{
	struct course_facts facts = {5000 * MIB, 64, .tree_width = 16, .must_share = true};

	assert_int_equal(course_choose(&facts).kind, COURSE_SHARED);
}

/* Returns the codec with which it travelled. */
static enum codec send_through(struct compressor *compressor, struct bytes plain)
{
	AUTO_BUFFER struct buffer record = {0}, scratch = {0};
	struct chunk chunk;

	chunk_write(&record, 7, UINT64_C(5) << 32, plain, compressor);
	assert_int_equal(chunk_read(buffer_bytes(&record), &chunk), 0);
	enum codec codec = chunk.codec;

	assert_int_equal(chunk_expand(&chunk, &scratch, NULL), 0);
	assert_int_equal(chunk.entry, 7);
	assert_int_equal(chunk.offset, UINT64_C(5) << 32);
	assert_int_equal(chunk.data.size, plain.size);
	assert_memory_equal(chunk.data.data, plain.data, plain.size);
	return codec;
}

TEST(compression_pauses_on_noise_and_takes_up_again)
{
	static uint8_t noise[CHUNK_SMALLEST], zeros[CHUNK_SMALLEST];

	seal_init();
	seal_random(noise, sizeof(noise));
	for (enum codec codec = CODEC_LZ4; codec < CODECS; codec++) {
		struct compressor compressor = {.codec = codec};
		int skipped = 0;

		assert_int_equal(codec_load(codec, NULL), 0);
		for (int i = 0; i < 100; i++)
			assert_int_equal(
				send_through(&compressor, (struct bytes){noise, sizeof(noise)}),
				CODEC_NONE);
		while (send_through(&compressor, (struct bytes){zeros, sizeof(zeros)}) != codec)
			assert_in_range(++skipped, 1, 32);
		assert_true(skipped > 0);
	}
}

TEST(a_chunk_that_is_cut_short_is_refused)
{
	static const uint8_t zeros[CHUNK_SMALLEST];

	for (enum codec codec = CODEC_NONE; codec < CODECS; codec++) {
		AUTO_BUFFER struct buffer record = {0}, scratch = {0};
		struct chunk chunk;

		assert_int_equal(codec_load(codec, NULL), 0);
		chunk_write(&record, 0, 0, (struct bytes){zeros, sizeof(zeros)},
			    &(struct compressor){.codec = codec});
		for (size_t size = 0; size < buffer_size(&record); size++)
			assert_int_equal(
				chunk_read((struct bytes){buffer_data(&record), size}, &chunk)
					?: chunk_expand(&chunk, &scratch, NULL),
				-EBADMSG);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_course_follows_size_and_node_count),
		cmocka_unit_test(chunks_are_smaller_where_filling_the_pipeline_would_show),
		cmocka_unit_test(a_steps_program_keeps_to_its_tree),
		cmocka_unit_test(compression_pauses_on_noise_and_takes_up_again),
		cmocka_unit_test(a_chunk_that_is_cut_short_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
