/* Ranks known words by the edits that would turn the typed one into them, whatever the case. */
#include "base/text/nearest.h"

#include <ctype.h>
#include <string.h>

#include "base/util.h"

enum { LONGEST_WORD = 63, MOST_EDITS = 3 };

static bool same(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* An edit adds, drops or changes a letter, or swaps two neighbours. */
static unsigned count_edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
	uint8_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1]; /* between a's first i and b's first j */

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				edits[i][j] = i + j;
				continue;
			}
			int least = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;

			least = MIN(least, edits[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
				least = MIN(least, edits[i - 2][j - 2] + 1);
			edits[i][j] = least;
		}
	}
	return edits[a_length][b_length];
}

void nearest_offer(struct nearest *nearest, const char *known)
{
	size_t typed_length = strnlen(nearest->typed, LONGEST_WORD + 1);
	size_t known_length = strnlen(known, LONGEST_WORD + 1);
	size_t longer = MAX(typed_length, known_length);
	size_t allowed = MIN(longer / 3, MOST_EDITS);

	if (longer > LONGEST_WORD || longer - MIN(typed_length, known_length) > allowed)
		return;
	unsigned distance = count_edits(nearest->typed, typed_length, known, known_length);

	if (distance <= allowed && (!nearest->best || distance < nearest->distance)) {
		nearest->best = known;
		nearest->distance = distance;
	}
}
