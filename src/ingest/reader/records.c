#include "ingest/reader/records.h"

#include "base/error.h"
#include "base/options.h"

#include <inttypes.h>

void read_counts_add(read_counts *self, const read_counts *more, uint64_t offset) {
    self->rows += more->rows;
    self->with_evidence += more->with_evidence;
    self->zeros_restored += more->zeros_restored;
    skips_merge(&self->skipped, &more->skipped, offset);
    skips_merge(&self->unread, &more->unread, offset);
}

void read_counts_report(const read_counts *self, const tacit_options *options, const char *name,
                        const char *place) {
    skips_report(&self->skipped, options, name, "row", place);
    for (const skip_count *each = self->unread.counts; each < self->unread.counts + self->unread.size; each++)
        say(options, TACIT_WARNING,
            "%s: kept %" PRIu64 " row%s without a value: %s (first at %s %" PRIu64 ")", name, each->count,
            plural(each->count), each->reason->text, place, each->first);
    if (self->zeros_restored)
        say(options, TACIT_WARNING, "%s: restored the leading zero that a %s dropped from %" PRIu64 " IMEI%s",
            name, strcmp(place, "row") ? "spreadsheet" : "column of numbers", self->zeros_restored,
            plural(self->zeros_restored));
}

const char *read_counts_futility(const read_counts *self, bool needs_evidence) {
    const skip_count *bad = skips_first_bad(&self->skipped);
    if (self->rows)
        return self->with_evidence || !needs_evidence
                   ? NULL
                   : "every agent is empty; name the right column with --agent";
    return bad ? bad->reason->text : NULL;
}

bool record_reader_read(record_reader *self, const row_block *from, uint64_t lines_before, record_taker *take,
                        void *context, tacit_error **error) {
    rows *batch = self->batch = self->batch ? self->batch : rows_new();
    self->step = (scan_step){self->step.worker, from, from->part->binding, batch, &self->log.records};
    batch->skipped.size = self->log.unread.size = 0;
    self->counts.rows = self->log.zeros_restored = self->log.with_evidence = 0;
    block_start_rows(from, batch, lines_before);
    while (rows_next(batch)) {
        if (!log_read(&self->step.bound->columns, batch, &self->log) || !take(context, &self->step, error))
            return false;
        self->counts.rows += self->log.records.count;
    }
    self->counts = (read_counts){self->counts.rows, self->log.with_evidence, self->log.zeros_restored,
                                 batch->skipped, self->log.unread};
    return !batch->failed || fail_memory(error);
}

void record_reader_free(record_reader *self) {
    rows_free(self->batch);
}
