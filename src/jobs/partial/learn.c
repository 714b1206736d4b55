#include "jobs/partial/learn.h"

#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/update.h"
#include "jobs/partial/evidence_lines.h"

static tacit_table *add_to_repository(collected *read, const tacit_options *options, uint64_t *added,
                                      tacit_error **error) {
    if (read->chained) {
        fail_misuse(error, "a repository keeps evidence, which the paper's chain drops; map without --step");
        return NULL;
    }
    g_autofree char *id = option_given(options, "load-id") ? g_strdup(option_text(options, "load-id"))
                          : read->first_version_name       ? g_strdup(read->first_version_name)
                                                           : name_by_content(read->seen, error);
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
