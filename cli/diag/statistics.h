/* Plain yhdiag: what the controller has measured of its own work. */
#pragma once

#include "cli/options/parser.h"

enum request_order { BY_COUNT, BY_NAME, BY_TOTAL_TIME, BY_MEAN_TIME };

struct statistics_options {
	bool json, reset;
	enum request_order order;
};

extern const struct option_group statistics_group;

int diag_statistics(const struct statistics_options *options, struct error *error);
