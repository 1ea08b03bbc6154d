/* Two loads of chunks take turns: the thread fills one while the loop sends the other. */
#include "launch/bcast/cutter.h"

#include <string.h>

#include "base/io/worker.h"

#define LOAD_SIZE (512 * KIB)

struct load {
	struct worker_task task;
	struct cutter *cutter;
	struct buffer records; /* each after its size */
	bool is_ready, is_last;
	int result;
	struct error error;
};

struct cutter {
	struct cutter_context context;
	struct worker *worker;
	struct load loads[2];
	unsigned turn;

	/* The thread's. */
	size_t item;
	uint64_t offset;
	struct cargo_cursor cursor;
	struct compressor compressor;
};

static void cut_block(struct cutter *cutter, struct bytes block, struct buffer *records)
{
	for (size_t done = 0; done < block.size; done += cutter->context.chunk_size) {
		struct bytes plain = {block.data + done,
				      MIN(block.size - done, cutter->context.chunk_size)};
		size_t start = buffer_size(records), size = 0;

		buffer_append(records, &size, sizeof(size));
		chunk_write(records, cutter->item, cutter->offset + done, plain,
			    &cutter->compressor);
		size = buffer_size(records) - start - sizeof(size);
		memcpy(buffer_data(records) + start, &size, sizeof(size));
	}
}

static int load_block(struct cutter *cutter, const struct cargo_item *item, struct load *load)
{
	size_t block = item->first_block + cutter->offset / BCAST_BLOCK_SIZE;
	int result = cargo_read(&cutter->cursor, item, cutter->offset, &load->error);
	struct bytes bytes = buffer_bytes(&cutter->cursor.block);

	if (result < 0)
		return result;
	if (checksum_of_block(bytes) != cutter->context.cargo->block_checksums[block])
		return cargo_fail_as_changed(item, &load->error);
	cut_block(cutter, bytes, &load->records);
	cutter->offset += bytes.size;
	return (int)bytes.size;
}

static void fill(struct worker_task *task)
{
	struct load *load = CONTAINER_OF(task, struct load, task);
	struct cutter *cutter = load->cutter;
	const struct cargo *cargo = cutter->context.cargo;

	for (size_t loaded = 0; loaded < LOAD_SIZE && cutter->item < cargo->count;) {
		const struct cargo_item *item = &cargo->items[cutter->item];

		if (cutter->offset == item->size ||
		    !rangeset_contains(cutter->context.items, cutter->item)) {
			cutter->item++;
			cutter->offset = 0;
			continue;
		}
		load->result = load_block(cutter, item, load);
		if (load->result < 0)
			return;
		loaded += load->result;
	}
	load->is_last = cutter->item == cargo->count;
}

static void on_filled(struct worker_task *task)
{
	struct load *load = CONTAINER_OF(task, struct load, task);

	load->is_ready = true;
	load->cutter->context.ready(load->cutter->context.owner);
}

static void refill(struct cutter *cutter, struct load *load)
{
	load->cutter = cutter;
	load->is_ready = false;
	load->task = (struct worker_task){.work = fill, .done = on_filled};
	worker_submit(cutter->worker, &load->task);
}

int cutter_next(struct cutter *cutter, struct bytes *record, struct error *error)
{
	for (struct load *load; (load = &cutter->loads[cutter->turn])->is_ready;) {
		if (load->result < 0)
			return FAIL(error, EIO, "%s", load->error.text);
		if (buffer_size(&load->records)) {
			memcpy(&record->size, buffer_data(&load->records), sizeof(size_t));
			record->data = buffer_data(&load->records) + sizeof(size_t);
			buffer_consume(&load->records, sizeof(size_t) + record->size);
			return 1;
		}
		if (load->is_last)
			return 0;
		refill(cutter, load);
		cutter->turn = !cutter->turn;
	}
	return -EAGAIN;
}

struct cutter *cutter_create(const struct cutter_context *context)
{
	struct cutter *cutter = NEW(struct cutter);

	cutter->context = *context;
	cutter->worker = worker_create(context->loop);
	cutter->cursor = (struct cargo_cursor)CARGO_CURSOR_INIT;
	cutter->compressor.codec = context->codec;
	for (size_t i = 0; i < ARRAY_SIZE(cutter->loads); i++)
		refill(cutter, &cutter->loads[i]);
	return cutter;
}
