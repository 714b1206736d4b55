#include "report/stream_report.h"

#include "base/error.h"
#include "base/options.h"
#include "model/scrub.h"
#include "report/page_file.h"
#include "report/stream_page.h"

#include <pthread.h>
#include <sys/stat.h>
#include <time.h>

/* A thread of its own saves the page, so a slow disk delays no stage, and a stream that falls silent still
 * shows its last ones. */
struct stream_report {
    const tacit_options *options;
    const char *path; /* or NULL */
    tacit_writer *write;
    void *context;
    buffer source;
    pthread_t saver;
    pthread_mutex_t lock; /* for `run` */
    pthread_cond_t ended;
    run_view run;
    const skips *skipped;
    bool was_saved;
    bool has_older_page; /* which stays until there is a stage to show in its place */
};

static bool save(stream_report *self, tacit_error **error) {
    buffer page = {0};
    pthread_mutex_lock(&self->lock);
    bool has_news = self->run.latest || !self->has_older_page;
    if (has_news)
        stream_page_write(&page, &self->run);
    pthread_mutex_unlock(&self->lock);
    if (!has_news)
        return true;
    bool ok = page.failed ? fail_memory(error) : page_file_save(self->path, buffer_text(&page), error);
    self->was_saved = true;
    buffer_free(&page);
    return ok;
}

/* False once the run has ended. */
static bool rest(stream_report *self, int seconds) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += seconds;
    pthread_mutex_lock(&self->lock);
    while (self->run.state == RUN_GOING &&
           !pthread_cond_clockwait(&self->ended, &self->lock, CLOCK_MONOTONIC, &until))
        continue;
    bool goes_on = self->run.state == RUN_GOING;
    pthread_mutex_unlock(&self->lock);
    return goes_on;
}

static void *keep_saving(void *context) {
    stream_report *self = context;
    bool was_failing = false;
    for (int seconds = 1; rest(self, seconds); seconds = REFRESH_SECONDS) {
        tacit_error *problem = NULL;
        bool fails = !save(self, &problem);
        if (fails && !was_failing)
            say(self->options, TACIT_WARNING, "%s; the job goes on", tacit_error_message(problem));
        was_failing = fails;
        tacit_error_free(problem);
    }
    return NULL;
}

static void report_free(stream_report *self) {
    pthread_cond_destroy(&self->ended);
    pthread_mutex_destroy(&self->lock);
    json_object_put(self->run.latest);
    for (bulletin_kind kind = 0; kind < BULLETINS; kind++)
        bulletin_free(&self->run.news[kind]);
    cluster_story_free(self->run.clusters);
    buffer_free(&self->source);
    g_free(self);
}

/* Only the last part of a path or address, since the page travels. */
static const char *name_source(stream_report *self, const char *source) {
    g_autofree char *name = source ? g_filename_display_basename(source) : g_strdup("live capture");
    mask_ids(slice_of(strcmp(name, "-") != 0 ? name : "standard input"), &self->source);
    buffer_add_char(&self->source, '\0');
    return self->source.failed ? "" : self->source.data;
}

stream_report *stream_report_open(const char *source, const tacit_options *options, tacit_writer *write,
                                  void *context, tacit_error **error) {
    stream_report *self = g_new0(stream_report, 1);
    self->options = options;
    self->path = option_text(options, "report");
    self->write = write;
    self->context = context;
    self->run.source = name_source(self, source);
    self->run.thing = "row";
    self->run.clusters = cluster_story_new();
    struct stat older;
    self->has_older_page = self->path && !stat(self->path, &older) && S_ISREG(older.st_mode) && older.st_size;
    self->run.started = g_get_real_time();
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->ended, NULL);
    if (self->path && !(page_file_check(self->path, source, options, error) &&
                        (!pthread_create(&self->saver, NULL, keep_saving, self) || fail_memory(error))))
        report_free(g_steal_pointer(&self));
    return self;
}

void stream_report_show_skips(stream_report *self, const skips *skipped) {
    self->skipped = skipped;
}

void stream_report_call_points(stream_report *self, const char *thing) {
    pthread_mutex_lock(&self->lock);
    self->run.thing = thing;
    pthread_mutex_unlock(&self->lock);
}

static bool note_stage(stream_report *self, const char *data, size_t size, tacit_error **error) {
    g_autofree char *text = g_strndup(data, size);
    json_object *stage = json_tokener_parse(text);
    if (!stage)
        return fail_misuse(error, "the task published something that is not JSON");
    pthread_mutex_lock(&self->lock);
    history_add(&self->run.past, stage);
    cluster_story_add(self->run.clusters, stage, &self->run.past);
    if (self->skipped)
        self->run.skipped = *self->skipped;
    for (bulletin_kind kind = 0; kind < BULLETINS; kind++)
        bulletin_add(&self->run.news[kind], kind, stage);
    json_object_put(self->run.latest);
    self->run.latest = stage;
    pthread_mutex_unlock(&self->lock);
    return true;
}

bool stream_report_write(void *report, const char *data, size_t size, tacit_error **error) {
    stream_report *self = report;
    return self->write(self->context, data, size, error) &&
           (!self->path || note_stage(self, data, size, error));
}

bool stream_report_close(stream_report *self, bool job_succeeded, tacit_error **error) {
    bool ok = job_succeeded;
    if (self->path) {
        pthread_mutex_lock(&self->lock);
        self->run.state = ok ? RUN_ENDED : RUN_FAILED;
        if (self->skipped)
            self->run.skipped = *self->skipped;
        pthread_cond_signal(&self->ended);
        pthread_mutex_unlock(&self->lock);
        pthread_join(self->saver, NULL);
        /* A job that could not even start leaves no page. */
        if (ok || self->was_saved || self->run.latest)
            ok = save(self, error) && ok;
    }
    report_free(self);
    return ok;
}
