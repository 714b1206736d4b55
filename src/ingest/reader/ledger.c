#include "ingest/reader/ledger.h"

typedef struct entry {
    uint64_t sequence, lines;
    read_counts counts;
} entry;

static void enter(ledger *self, uint64_t lines, const read_counts *counts) {
    read_counts_add(&self->counts, counts, self->lines);
    self->lines += lines;
    self->blocks++;
}

void ledger_add(ledger *self, uint64_t sequence, uint64_t lines, const read_counts *counts) {
    if (sequence != self->blocks) {
        if (!self->waiting)
            self->waiting = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
        g_hash_table_add(self->waiting, g_memdup2(&(entry){sequence, lines, *counts}, sizeof(entry)));
        return;
    }
    enter(self, lines, counts);
    for (const entry *next; self->waiting && (next = g_hash_table_lookup(self->waiting, &self->blocks));) {
        enter(self, next->lines, &next->counts);
        g_hash_table_remove(self->waiting, next);
    }
}

void ledger_free(ledger *self) {
    if (self->waiting)
        g_hash_table_unref(self->waiting);
}
