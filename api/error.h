/* Each thread's latest error. */
#pragma once

#include "api/include/yhrm.h"
#include "base/error.h"

/* For the start of each call. The result is empty. */
struct error *api_begin(void);
