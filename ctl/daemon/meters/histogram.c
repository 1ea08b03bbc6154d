/* Buckets are numbered like floating-point numbers: an exponent, then the leading bits. */
#include "ctl/daemon/meters/histogram.h"

static size_t bucket_of(uint64_t value)
{
	size_t shift = 63 - __builtin_clzll(value | HISTOGRAM_STEPS) - HISTOGRAM_STEP_BITS;

	return shift * HISTOGRAM_STEPS + (value >> shift);
}

static uint64_t greatest_in(size_t bucket)
{
	size_t shift = MAX(bucket / HISTOGRAM_STEPS, 1) - 1;

	return ((uint64_t)(bucket - shift * HISTOGRAM_STEPS + 1) << shift) - 1;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
	histogram->count++;
	histogram->total += value;
	histogram->most = MAX(histogram->most, value);
	histogram->buckets[bucket_of(value)]++;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent)
{
	uint64_t wanted = howmany(histogram->count * percent, 100);
	uint64_t seen = histogram->buckets[0];
	size_t bucket = 0;

	while (seen < wanted)
		seen += histogram->buckets[++bucket];
	return MIN(greatest_in(bucket), histogram->most);
}
