#include "stream/cluster/files.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/content.h"
#include "stream/cluster/model_table.h"
#include "stream/points/terms.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 30, READ_BYTES = 1 << 20 };

typedef struct loading {
    const tacit_options *options;
    cluster_model model;
    dictionary *stop_words;
} loading;

/* A file that an option names: all its text, or its typed rows. */
typedef struct side_file {
    const char *name;
    slice text;
    typed_source *typed;
} side_file;

typedef bool file_parser(const loading *self, side_file file, tacit_error **error);

static bool read_whole(source *input, buffer *text, tacit_error **error) {
    ssize_t got = 1;
    while (got > 0 && text->size <= LARGEST_FILE) {
        char *room = buffer_room(text, READ_BYTES);
        got = room ? source_read(input, room, READ_BYTES, error) : -1;
        text->size += (size_t)MAX(got, 0);
    }
    return !got ||
           (got < 0 ? fail_memory(error) : fail(error, "it is larger than 1 GiB, which is the limit"));
}

/* Parses the file that an option names, if it names one. */
static bool load(const loading *self, const char *option, file_parser *parse, tacit_error **error) {
    const char *path = option_text(self->options, option);
    if (!path)
        return true;
    const char *name = source_name(path);
    input_content content;
    buffer text = {0};
    bool ok =
        content_open(&content, source_open_file(path, error), (content_request){.name = name}, error) &&
        (content.text ? read_whole(content.text, &text, error)
                      : !strcmp(option, "init") || fail_misuse(error, "--%s takes a file of text", option));
    ok = ok ? parse(self, (side_file){name, buffer_text(&text), content.typed}, error)
            : error_prefix(error, name);
    content_close(&content);
    buffer_free(&text);
    return ok;
}

static bool parse_stop_words(const loading *self, side_file file, tacit_error **error) {
    return terms_collect(file.text, self->stop_words) || fail_memory(error);
}

static bool parse_topics(const loading *self, side_file file, tacit_error **error) {
    return topics_parse(&self->model.space->subjects, file.text, error) || error_prefix(error, file.name);
}

static bool parse_centres(const loading *self, side_file file, tacit_error **error) {
    const char *name = file.name;
    slice text = file.text;
    cluster_model model = self->model;
    bool cosine = model.means->cosine, frozen = option_given(self->options, "model");
    if (!frozen && !model_matches(text)) {
        if (option_given(self->options, "text"))
            return fail_misuse(error, "with --text, --init takes a model that --save-model wrote");
        if (!model_read_table(model, text, file.typed, name, error))
            return false;
    } else if (!model_read(model, text, error) ||
               !(model.means->values || fail(error, "it has no centroids"))) {
        return error_prefix(error, name);
    }
    if (option_given(self->options, "metric") && model.means->cosine != cosine) {
        if (frozen)
            return fail_misuse(error, "%s was made with another --metric; leave the option out", name);
        model.means->cosine = cosine;
        model.identities->count = 0;
    }
    size_t asked = (size_t)option_number(self->options, "clusters");
    if (asked && asked != model.means->count)
        return fail_misuse(error, "%s has %zu centres, but -k asks for %zu", name, model.means->count, asked);
    return frozen || !model.means->cosine || centres_normalise(model.means) ||
           fail(error, "%s: a centre of zeros has no direction; did you mean --metric euclidean?", name);
}

bool files_load(const tacit_options *options, cluster_model model, dictionary *stop_words,
                tacit_error **error) {
    const loading self = {options, model, stop_words};
    return (option_given(options, "stop-words")
                ? load(&self, "stop-words", parse_stop_words, error)
                : parse_stop_words(&self, (side_file){.text = slice_of(english_stop_words)}, error)) &&
           load(&self, "topics", parse_topics, error) && load(&self, "init", parse_centres, error) &&
           load(&self, "model", parse_centres, error);
}

static bool same_file(const char *left, const char *right) {
    struct stat first, second;
    if (!left || !right)
        return false;
    if (stat(left, &first))
        return !strcmp(left, right);
    return !(strcmp(right, "-") ? stat(right, &second) : fstat(STDIN_FILENO, &second)) &&
           S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool check_output(const tacit_options *options, const char *option, const char *input,
                         tacit_error **error) {
    static const char *const others[] = {"topics", "stop-words", "checkpoint", "labels", "init", "model"};
    const char *path = option_text(options, option);
    if (!path)
        return true;
    if (!strcmp(path, "-"))
        return fail_misuse(error, "--%s takes a file, since the stages go to standard output", option);
    /* A model may replace the one that it started from. */
    size_t count = strcmp(option, "save-model") ? G_N_ELEMENTS(others) : G_N_ELEMENTS(others) - 2;
    bool clashes = same_file(path, input);
    for (size_t other = 0; other < count; other++)
        clashes = clashes || (strcmp(others[other], option) != 0 &&
                              same_file(path, option_text(options, others[other])));
    if (clashes)
        return fail_misuse(error, "--%s %s would overwrite another of this job's files", option, path);
    g_autofree char *folder = g_path_get_dirname(path);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    return (!is_folder && (!access(path, W_OK) || (errno == ENOENT && !access(folder, W_OK)))) ||
           fail(error, "%s: cannot write: %s", path, g_strerror(is_folder ? EISDIR : errno));
}

bool files_check_outputs(const tacit_options *options, const char *input, tacit_error **error) {
    return check_output(options, "labels", input, error) && check_output(options, "save-model", input, error);
}

bool files_save_model(cluster_model model, const char *path, tacit_error **error) {
    buffer text = {0};
    model_write(model, true, &text);
    /* A file is replaced at once; a pipe, a device or a link is written through. */
    bool replaces = !g_file_test(path, G_FILE_TEST_EXISTS) ||
                    (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK));
    bool ok = !text.failed || fail_memory(error);
    g_autoptr(GError) problem = NULL;
    if (ok && replaces && !g_file_set_contents(path, text.data, (gssize)text.size, &problem))
        ok = fail(error, "%s: cannot write: %s", path, problem->message);
    if (ok && !replaces) {
        FILE *file = fopen(path, "we");
        bool written = file && fwrite(text.data, 1, text.size, file) == text.size;
        if (!file || fclose(file) || !written)
            ok = fail(error, "%s: cannot write: %s", path, g_strerror(errno));
    }
    buffer_free(&text);
    return ok;
}
