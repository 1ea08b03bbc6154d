/* As much of HTTP as a scraper needs: one GET for each connection. Callers are strangers. */
#include "ctl/daemon/meters/exporter.h"

#include <string.h>

#include "base/io/socket.h"
#include "base/log.h"
#include "ctl/daemon/meters/metrics.h"

enum { MOST_SCRAPERS = 32, LONGEST_REQUEST = 8 * KIB };
#define PATIENCE (10 * SECOND)
/* Counting goes through every job, so however often we are asked it is done only so often. */
#define FRESHNESS SECOND

struct exporter {
	struct controller *controller;
	struct acceptor *acceptor;
	struct list scrapers; /* oldest first */
	uint32_t scraper_count;
	struct buffer text;
	int64_t written;
};

struct scraper {
	struct list_item item;
	struct exporter *exporter;
	struct stream *stream;
	struct loop_timer deadline;
	bool is_answered;
};

static void dismiss(void *owner)
{
	struct scraper *scraper = owner;

	list_remove(&scraper->exporter->scrapers, &scraper->item);
	scraper->exporter->scraper_count--;
	loop_timer_stop(scraper->exporter->controller->loop, &scraper->deadline);
	stream_close(scraper->stream);
	free(scraper);
}

static void on_end(void *owner, int error UNUSED)
{
	dismiss(owner);
}

static void answer(struct scraper *scraper, const char *status, const char *body)
{
	buffer_printf(&scraper->stream->output,
		      "HTTP/1.1 %s\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
		      "Content-Length: %zu\r\nConnection: close\r\n\r\n%s",
		      status, strlen(body), body);
	scraper->is_answered = true;
	scraper->stream->drained = dismiss;
	stream_flush(scraper->stream);
}

static const char *current_text(struct exporter *exporter)
{
	int64_t now = clock_monotonic();

	if (!exporter->written || now - exporter->written > FRESHNESS) {
		buffer_clear(&exporter->text);
		metrics_write(exporter->controller, &exporter->text);
		exporter->written = now;
	}
	return buffer_text(&exporter->text);
}

static void on_readable(void *owner)
{
	static const char wanted[] = "GET /metrics";
	struct scraper *scraper = owner;
	struct buffer *input = &scraper->stream->input;
	AUTO_FREE char *text =
		xstrndup((char *)buffer_data(input), MIN(buffer_size(input), LONGEST_REQUEST));

	if (buffer_size(input) > LONGEST_REQUEST)
		dismiss(scraper);
	else if (scraper->is_answered || !(strstr(text, "\n\r\n") || strstr(text, "\n\n")))
		return;
	else if (strncmp(text, wanted, strlen(wanted)) == 0 && strchr(" ?", text[strlen(wanted)]))
		answer(scraper, "200 OK", current_text(scraper->exporter));
	else
		answer(scraper, "404 Not Found", "There is only GET /metrics\n");
}

static void on_accepted(void *owner, int socket)
{
	struct exporter *exporter = owner;
	struct loop *loop = exporter->controller->loop;
	struct scraper *scraper = NEW(struct scraper);

	if (exporter->scraper_count == MOST_SCRAPERS)
		dismiss(CONTAINER_OF(exporter->scrapers.first, struct scraper, item));
	scraper->exporter = exporter;
	scraper->stream = socket_stream(loop, socket);
	scraper->stream->readable = on_readable;
	scraper->stream->end = on_end;
	scraper->stream->owner = scraper;
	list_append(&exporter->scrapers, &scraper->item);
	exporter->scraper_count++;
	loop_timer_start(loop, &scraper->deadline, PATIENCE, dismiss, scraper);
}

struct exporter *exporter_create(struct controller *controller)
{
	const struct conf_extensions *conf = &controller->conf->extensions;
	struct error error;

	if (!conf->metrics_port)
		return NULL;
	int listener = socket_listen(conf->metrics_address, conf->metrics_port, &error);

	if (listener < 0) {
		log_error("there will be no metrics: %s", error.text);
		return NULL;
	}
	struct exporter *exporter = NEW(struct exporter);

	exporter->controller = controller;
	exporter->acceptor = acceptor_create(controller->loop, listener, on_accepted, exporter);
	return exporter;
}

void exporter_destroy(struct exporter *exporter)
{
	if (!exporter)
		return;
	acceptor_destroy(exporter->acceptor);
	LIST_FOR_EACH(struct scraper, scraper, &exporter->scrapers, item)
		dismiss(scraper);
	buffer_release(&exporter->text);
	free(exporter);
}
