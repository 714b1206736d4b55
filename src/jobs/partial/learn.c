#include "jobs/partial/learn.h"

#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/update.h"
#include "jobs/partial/evidence_lines.h"

#include <inttypes.h>
#include <xxhash.h>

/* A sum of the lines' hashes, which no order of lines changes. Repositories store it: never change it. */
static bool add_to_digest(void *context, const char *data, size_t size, tacit_error **error G_GNUC_UNUSED) {
    XXH128_hash_t *sum = context;
    for (slice rest = {data, size}; rest.size;) {
        slice line = slice_take(&rest, '\n');
        XXH128_hash_t hash = XXH3_128bits(line.data, line.size);
        sum->low64 += hash.low64;
        sum->high64 += hash.high64;
    }
    return true;
}

/* The same for the same log, however it was cut, combined and reduced. The caller frees it. */
static char *name_by_content(evidence *seen, const tacit_options *options, tacit_error **error) {
    XXH128_hash_t sum = {0};
    line_writer out = {.write = add_to_digest, .context = &sum};
    bool ok = devices_write(seen, LINE_DEVICE, &out, error) &&
              agents_write(seen, options_threads(options), &out, error) && line_writer_flush(&out, error);
    line_writer_free(&out);
    return ok ? g_strdup_printf("partial result %016" PRIx64 "-%016" PRIx64, sum.high64, sum.low64) : NULL;
}

static tacit_table *add_to_repository(collected *read, const tacit_options *options, uint64_t *added,
                                      tacit_error **error) {
    if (read->chained) {
        fail_misuse(error, "a repository keeps evidence, which the paper's chain drops; map without --step");
        return NULL;
    }
    g_autofree char *id = option_given(options, "load-id") ? g_strdup(option_text(options, "load-id"))
                                                           : name_by_content(read->seen, options, error);
    update *job = id ? update_open(options, "learn", error) : NULL;
    tacit_table *table =
        job && update_add_batch(job, id, read->seen, error) ? update_finish(job, error) : NULL;
    *added = table ? update_records(job) : 0;
    update_close(job);
    return table;
}

static tacit_table *conclude(collected *read, const tacit_options *options, tacit_error **error) {
    method_settings settings;
    answers found = {0};
    tacit_table *table = NULL;
    if (method_settings_read(&settings, options, error) && recognize(read->seen, &settings, &found, error)) {
        collected_name(read, &found);
        table = answers_table(&found, options, error);
    }
    answers_free(&found);
    method_settings_free(&settings);
    return table;
}

tacit_table *learn_from_partials(inputs *all, uint64_t *added, tacit_error **error) {
    collected read = {0};
    tacit_table *table = NULL;
    if (collected_read(&read, all, error))
        table = option_given(all->options, "db") ? add_to_repository(&read, all->options, added, error)
                                                 : conclude(&read, all->options, error);
    collected_free(&read);
    return table;
}
