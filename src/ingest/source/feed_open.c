/* Picks the kind of feed that a source's name asks for. */
#include "base/error.h"
#include "base/options.h"
#include "ingest/layout.h"
#include "ingest/source/feed.h"
#include "ingest/text/json/document.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

static bool is_topic(const char *name) {
    return slice_starts_nocase(slice_of(name), SLICE("kafka:"));
}

static bool check_request(const feed_request *request, tacit_error **error) {
    const char *name = request->source;
    const tacit_options *options = request->options;
    if (option_given(options, "interface"))
        return (!name && request->packets) ||
               fail_misuse(error,
                           name ? "give a source or --interface, not both" : "this job reads no packets");
    if (!name)
        return fail_misuse(
            error, "no source: name a file, a folder, kafka://BROKERS/TOPIC, or - for standard input");
    return is_topic(name) || !(option_given(options, "kafka") || option_given(options, "kafka-config")) ||
           fail_misuse(error, "Kafka properties need a source such as kafka://broker:9092/topic");
}

feed *feed_open(const feed_request *request, tacit_error **error) {
    const char *name = request->source;
    if (!check_request(request, error))
        return NULL;
    if (!name)
        return feed_open_interface(request, error);
    if (is_topic(name))
        return feed_open_kafka(request, error);
    /* A pipe goes on by itself. */
    struct stat status;
    bool found = !stat(name, &status), follows = option_switch(request->options, "follow");
    if (strcmp(name, "-") != 0 &&
        ((found && S_ISDIR(status.st_mode)) || (follows && (!found || S_ISREG(status.st_mode)))))
        return feed_open_files(request, error);
    return feed_open_file(request, error);
}

bool feed_unfold_json(source **text, const tacit_options *options, tacit_error **error) {
    return !format_is_allowed(&json_lines_format, options) || json_document_to_lines(text, error);
}

bool feed_awaits_columns(const typed_source *table) {
    bool waits = table && table->given.count && typed_source_awaits_choice(table);
    if (waits)
        g_usleep(G_TIME_SPAN_MILLISECOND);
    return waits;
}

uint64_t feed_table_version(const char *path, int descriptor) {
    struct stat status;
    if (path ? stat(path, &status) : fstat(descriptor, &status))
        return 0;
    int64_t words[] = {(int64_t)status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    return XXH3_64bits(words, sizeof words);
}

bool feed_note_table_end(feed_file *file, typed_source *table, uint64_t given, tacit_error **error) {
    if (!file->table_version)
        return true;
    bool ok = typed_source_peek(table, 1, error);
    file->table_rows = table->ended && !table->waiting.length ? given : 0;
    return ok;
}

char *feed_identity(const char *name, const tacit_options *options) {
    if (option_given(options, "job"))
        return g_strdup(option_text(options, "job"));
    if (!name)
        return g_strconcat("interface ", option_text(options, "interface"), NULL);
    /* Brokers come and go, so they are no part of it. */
    if (is_topic(name))
        return g_strconcat(FEED_TOPIC_NAME, strrchr(name, '/') ? strrchr(name, '/') + 1 : "", NULL);
    if (!strcmp(name, "-"))
        return g_strdup("standard input");
    /* A followed link stays the same source when it points to the next file. */
    g_autofree char *absolute = g_canonicalize_filename(name, NULL);
    bool is_folder = g_file_test(name, G_FILE_TEST_IS_DIR);
    g_autofree char *folder = is_folder ? g_strdup(absolute) : g_path_get_dirname(absolute),
                    *base = is_folder ? NULL : g_path_get_basename(absolute), *real = realpath(folder, NULL);
    return g_build_filename(real ? real : folder, base, NULL);
}
