/* Words problems as "FILE:LINE: text" and bounds how many a listener hears. */
#include "conf/syntax/report.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_MESSAGES = 1000 }; /* of each severity */

void report_release(struct report *report)
{
	tdestroy(TAKE(report->said_once), free);
}

bool report_is_heard(const struct report *report, enum conf_severity severity)
{
	return report->counts[severity] < MAX_MESSAGES &&
	       (severity == CONF_ERROR || (report->listener && !report->brief));
}

bool report_is_hopeless(const struct report *report)
{
	return !report_is_heard(report, CONF_ERROR);
}

static void tell(struct report *report, enum conf_severity severity, struct place place,
		 const char *text)
{
	const struct conf_listener *listener = report->listener;
	uint32_t count = ++report->counts[severity];
	struct error message;

	if (place.line)
		error_set(&message, "%s:%u: %s", place.file, place.line, text);
	else
		error_set(&message, "%s: %s", place.file, text);
	if (severity == CONF_ERROR && count == 1)
		error_set(report->first_error, "%s", message.text);
	if (!listener)
		return;
	listener->hear(listener->owner, severity, message.text);
	if (count == MAX_MESSAGES)
		listener->hear(listener->owner, severity, "any more of this kind are left out");
}

void report_at(struct report *report, enum conf_severity severity, struct place place,
	       const char *format, ...)
{
	struct error message;
	va_list arguments;

	if (!report_is_heard(report, severity))
		return;
	va_start(arguments, format);
	vsnprintf(message.text, sizeof(message.text), format, arguments);
	va_end(arguments);
	tell(report, severity, place, message.text);
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

void report_once(struct report *report, enum conf_severity severity, struct place place,
		 const char *format, ...)
{
	struct error message;
	va_list arguments;

	if (!report_is_heard(report, severity))
		return;
	va_start(arguments, format);
	vsnprintf(message.text, sizeof(message.text), format, arguments);
	va_end(arguments);
	if (tfind(message.text, &report->said_once, compare_texts))
		return;
	char *kept = xstrdup(message.text);

	if (!tsearch(kept, &report->said_once, compare_texts))
		free(kept);
	tell(report, severity, place, message.text);
}
