#include "run/conclude.h"

#include "base/error.h"
#include "base/options.h"
#include "base/table.h"
#include "recognize/keywords.h"
#include "source/source.h"

enum { LARGEST_STOP_LIST = 16 << 20 };

static bool read_stop_words(dictionary *words, const char *path, tacit_error **error) {
    source *text = source_as_utf8(source_decompress(source_open_file(path, error), error), error);
    slice list;
    bool ok = text && source_peek(text, LARGEST_STOP_LIST + 1, &list, error) &&
              (list.size <= LARGEST_STOP_LIST || fail(error, "a stop list may have 16 MiB at most")) &&
              (stop_words_add(words, list) || fail_memory(error));
    source_close(text);
    return ok || error_prefix(error, source_name(path));
}

bool method_settings_read(method_settings *self, const tacit_options *options, tacit_error **error) {
    *self =
        (method_settings){.kind = option_is(options, "method", "jaccard") ? METHOD_JACCARD : METHOD_LEARNED,
                          .candidates = (size_t)option_number(options, "candidates"),
                          .threads = options_threads(options),
                          .memory = (size_t)option_number(options, "memory"),
                          .keys_are_tacs = !option_given(options, "key")};
    const char *path = option_text(options, "stop-words");
    return path ? read_stop_words(&self->stop_words, path, error)
                : stop_words_add(&self->stop_words, slice_of(built_in_stop_words)) || fail_memory(error);
}

void method_settings_free(method_settings *self) {
    dictionary_free(&self->stop_words);
}

void answer_add_cells(tacit_table *table, slice key, const answer *found, uint64_t handsets,
                      uint64_t records) {
    table_add(table, key);
    table_add_text(table, found->model);
    table_add_text(table, found->brand);
    table_add_text(table, found->family);
    table_add_text(table, answer_status_name(found->status));
    table_add_number(table, found->confidence, 3);
    table_add_number(table, found->jaccard, 8);
    table_add_count(table, handsets);
    table_add_count(table, records);
}

/* Devices are sorted by key, so the earlier of two equally busy ones comes first. */
static int busiest_first(const void *left_address, const void *right_address) {
    const device *left = *(const device *const *)left_address, *right = *(const device *const *)right_address;
    if (left->records != right->records)
        return left->records > right->records ? -1 : 1;
    return (left > right) - (left < right);
}

/* The least busy device that is needed to hold the share of records; NULL when out of memory. */
static const device *last_covered(const answers *found, double share) {
    const device **order = (const device **)malloc(found->count * sizeof *order);
    if (!order)
        return NULL;
    uint64_t total = 0, covered = 0;
    for (size_t index = 0; index < found->count; index++)
        total += (order[index] = &found->devices[index])->records;
    qsort((void *)order, found->count, sizeof *order, busiest_first);
    size_t last = 0;
    while (last + 1 < found->count && (double)(covered += order[last]->records) < share * (double)total)
        last++;
    const device *quietest = order[last];
    free((void *)order);
    return quietest;
}

tacit_table *answers_table(const answers *found, const tacit_options *options, tacit_error **error) {
    double share = option_number(options, "coverage");
    const device *last = NULL;
    if (share < 1 && found->count && !(last = last_covered(found, share))) {
        fail_memory(error);
        return NULL;
    }
    tacit_table *table = table_new(ANSWER_COLUMNS);
    for (size_t index = 0; index < found->count; index++) {
        const device *each = &found->devices[index];
        if (!last || busiest_first((const void *)&each, (const void *)&last) <= 0)
            answer_add_cells(table, each->key, &found->items[index], handset_set_estimate(&each->handsets),
                             each->records);
    }
    return table_finish(table, error);
}

char *answers_summary(const answers *found, bool keys_are_tacs) {
    size_t named = 0;
    for (size_t index = 0; index < found->count; index++)
        named += found->items[index].status == STATUS_MODEL || found->items[index].status == STATUS_MANUAL;
    return g_strdup_printf("%zu %s%s, %zu with a model", found->count, keys_are_tacs ? "TAC" : "key",
                           found->count == 1 ? "" : "s", named);
}
