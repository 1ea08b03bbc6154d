/* How the problems in a configuration file reach whoever loads it. */
#pragma once

enum conf_severity { CONF_NOTE, CONF_WARNING, CONF_ERROR };

/* Hears of each problem. The message starts with "FILE:LINE: " where there is such a place. */
struct conf_listener {
	void (*hear)(void *owner, enum conf_severity severity, const char *message);
	void *owner;
};
