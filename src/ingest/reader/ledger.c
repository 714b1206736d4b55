#include "ingest/reader/ledger.h"

typedef struct entry {
    uint64_t sequence, lines;
    skips skipped;
} entry;

static void append(ledger *self, uint64_t lines, const skips *skipped) {
    skips_merge(&self->skipped, skipped, self->lines);
    self->lines += lines;
    self->blocks++;
}

void ledger_add(ledger *self, uint64_t sequence, uint64_t lines, const skips *skipped) {
    if (!self->waiting)
        self->waiting = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    if (sequence != self->blocks) {
        g_hash_table_add(self->waiting, g_memdup2(&(entry){sequence, lines, *skipped}, sizeof(entry)));
        return;
    }
    append(self, lines, skipped);
    for (entry *next; (next = g_hash_table_lookup(self->waiting, &self->blocks));) {
        append(self, next->lines, &next->skipped);
        g_hash_table_remove(self->waiting, next);
    }
}

void ledger_free(ledger *self) {
    if (self->waiting)
        g_hash_table_unref(self->waiting);
    self->waiting = NULL;
}
