/* Counts what was skipped, by reason, with the first place where each happened. */
#pragma once

#include <tacit/core.h>

/* Each module defines its own reasons as static constants. */
typedef struct skip_reason {
    const char *text; /* follows "skipped 3 rows: " */
    bool harmless;    /* nothing was lost, as with an empty line, so --strict lets it pass */
} skip_reason;

typedef struct skip_count {
    const skip_reason *reason;
    uint64_t count, first;
} skip_count;

enum { MOST_SKIP_REASONS = 48 };

/* Starts as {0}. */
typedef struct skips {
    skip_count counts[MOST_SKIP_REASONS];
    size_t size;
} skips;

/* `place` is a line or packet number. */
void skips_add(skips *self, const skip_reason *reason, uint64_t place);
/* Adds counts whose places start after `offset`. */
void skips_merge(skips *self, const skips *other, uint64_t offset);
uint64_t skips_total(const skips *self);
/* The earliest that is not harmless, or NULL. */
const skip_count *skips_first_bad(const skips *self);

/* One warning for each reason: "NAME: skipped 3 rows: REASON (first at line 7)", for `thing` "row" and
 * `place` "line". */
void skips_report(const skips *self, const tacit_options *options, const char *name, const char *thing,
                  const char *place);
/* With --strict, fails for the earliest that is not harmless. */
bool skips_check(const skips *self, const tacit_options *options, const char *name, const char *place,
                 tacit_error **error);
