#include "stream/window/intake.h"

#include "base/error.h"
#include "stream/window/replay.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static const double FEED_TIMEOUT = 0.02;
/* How long a foreign source that was asked to stop gets to return. */
static const gint64 FOREIGN_PATIENCE = 200 * G_TIME_SPAN_MILLISECOND;

struct intake {
    feed *source;
    intake_settings settings;
    gint64 started;
    replay *recording;
    double replay_start; /* negative until the first block */
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    arrival *oldest, *newest;
    size_t bytes;
    bool reading, committing, was_full, ended, failed, abandoned;
    gint64 stopped_at;
    tacit_error *error;
};

double intake_clock(const intake *self) {
    return (double)(g_get_monotonic_time() - self->started) / G_USEC_PER_SEC;
}

static const char *keep(char **room, const char *data, size_t size) {
    char *copy = *room;
    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    *room += size + 1;
    return copy;
}

static arrival *copy_arrival(arrival borrowed) {
    const tacit_block *block = &borrowed.block.lines;
    size_t name_size = strlen(block->name), position_size = strlen(borrowed.position);
    borrowed.bytes = sizeof borrowed + block->size + block->head_size + name_size + position_size + 4;
    arrival *copy = malloc(borrowed.bytes);
    if (!copy)
        return NULL;
    *copy = borrowed;
    char *room = (char *)(copy + 1);
    copy->block.lines.text = keep(&room, block->text, block->size);
    copy->block.lines.head = block->head ? keep(&room, block->head, block->head_size) : NULL;
    copy->block.lines.name = keep(&room, block->name, name_size);
    copy->position = keep(&room, borrowed.position, position_size);
    copy->block.typed = typed_rows_keep(borrowed.block.typed);
    copy->bytes += typed_rows_bytes(copy->block.typed);
    return copy;
}

void arrival_free(arrival *self) {
    typed_rows_release(&self->block.typed);
    free(self);
}

static bool enqueue(intake *self, arrival borrowed, tacit_error **error) {
    arrival *copy = copy_arrival(borrowed);
    if (!copy)
        return fail_memory(error);
    pthread_mutex_lock(&self->lock);
    *(self->oldest ? &self->newest->next : &self->oldest) = copy;
    self->newest = copy;
    self->bytes += copy->bytes;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return true;
}

static bool enqueue_pieces(intake *self, arrival whole, tacit_error **error) {
    const replay_piece *pieces;
    bool is_typed = whole.block.typed.count;
    size_t count, left = is_typed ? whole.block.typed.count : whole.block.lines.size;
    if (!replay_cut(self->recording, &whole.block, &pieces, &count, error))
        return false;
    if (self->replay_start < 0)
        self->replay_start = self->settings.virtual_clock ? 0 : whole.first;
    arrival piece = whole;
    for (size_t index = 0; index < count; index++) {
        *(is_typed ? &piece.block.typed.count : &piece.block.lines.size) = pieces[index].size;
        left -= pieces[index].size;
        piece.position = feed_file_position(self->source, left);
        piece.backlog = 0;
        piece.first = self->replay_start + pieces[index].first;
        piece.due = self->replay_start + pieces[index].last;
        if (!enqueue(self, piece, error))
            return false;
        piece.block.lines.lines_before +=
            piece.block.typed.count +
            count_line_ends((slice){piece.block.lines.text, piece.block.lines.size});
        piece.block.lines.text += piece.block.lines.size;
        piece.block.typed.first += piece.block.typed.count;
        piece.block.lines.head = NULL;
        piece.block.lines.head_size = 0;
    }
    return true;
}

static bool enqueue_block(intake *self, const feed_block *got, tacit_error **error) {
    double now = intake_clock(self);
    arrival whole = {.block = stream_block_from(got),
                     .position = got->position,
                     .backlog = got->backlog,
                     .first = now,
                     .due = now};
    return (self->recording ? enqueue_pieces : enqueue)(self, whole, error);
}

static void release(intake *self) {
    while (self->oldest)
        arrival_free(intake_take(self));
    feed_close(self->source);
    replay_free(self->recording);
    tacit_error_free(self->error);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}

/* Called with the lock, which it lets go of meanwhile. */
static feed_status read_block(intake *self) {
    feed_block got = {0};
    self->reading = true;
    pthread_mutex_unlock(&self->lock);
    feed_status status =
        self->source->kind->next(self->source, self->settings.block_bytes, FEED_TIMEOUT, &got, &self->error);
    pthread_mutex_lock(&self->lock);
    self->reading = false;
    if (self->committing)
        pthread_cond_broadcast(&self->changed);
    if (status != FEED_LINES || self->abandoned)
        return status;
    pthread_mutex_unlock(&self->lock);
    status = enqueue_block(self, &got, &self->error) ? FEED_LINES : FEED_FAILED;
    pthread_mutex_lock(&self->lock);
    return status;
}

static void *read_feed(void *argument) {
    intake *self = argument;
    feed_status status = FEED_QUIET;
    pthread_mutex_lock(&self->lock);
    while (!self->source->cancelled && (status == FEED_LINES || status == FEED_QUIET)) {
        bool full = self->bytes >= self->settings.queue_bytes;
        self->was_full = self->was_full || full;
        if (full || self->committing)
            pthread_cond_wait(&self->changed, &self->lock);
        else
            status = read_block(self);
    }
    self->ended = true;
    self->failed = status == FEED_FAILED && !self->source->cancelled;
    bool abandoned = self->abandoned;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    if (abandoned)
        release(self);
    return NULL;
}

/* Another program's source cannot be interrupted. Called with the lock. */
static bool is_stuck(const intake *self) {
    return self->source->is_foreign && self->source->cancelled && self->reading &&
           g_get_monotonic_time() - self->stopped_at > FOREIGN_PATIENCE;
}

static bool wait_for_change(intake *self, gint64 until) {
    struct timespec deadline = {until / G_USEC_PER_SEC, until % G_USEC_PER_SEC * 1000};
    return !pthread_cond_timedwait(&self->changed, &self->lock, &deadline);
}

intake *intake_start(feed *from, const intake_settings *settings, tacit_error **error) {
    intake *self = g_new(intake, 1);
    *self = (intake){.source = from,
                     .settings = *settings,
                     .started = g_get_monotonic_time(),
                     .recording = settings->replays ? replay_new(settings->options) : NULL,
                     .replay_start = -1};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&self->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&self->lock, NULL);
    int refusal = pthread_create(&self->thread, NULL, read_feed, self);
    if (!refusal)
        return self;
    fail(error, "cannot start the capture thread: %s", g_strerror(refusal));
    self->source = NULL;
    release(self);
    return NULL;
}

feed_status intake_peek(intake *self, double timeout, const arrival **oldest) {
    gint64 until = g_get_monotonic_time() + (gint64)(timeout * G_USEC_PER_SEC);
    pthread_mutex_lock(&self->lock);
    for (bool waits = timeout > 0; waits && !self->oldest && !self->ended;)
        waits = wait_for_change(self, until);
    *oldest = self->oldest;
    feed_status status = *oldest                         ? FEED_LINES
                         : self->failed                  ? FEED_FAILED
                         : self->ended || is_stuck(self) ? FEED_ENDED
                                                         : FEED_QUIET;
    pthread_mutex_unlock(&self->lock);
    return status;
}

arrival *intake_take(intake *self) {
    pthread_mutex_lock(&self->lock);
    arrival *taken = self->oldest;
    self->oldest = taken->next;
    /* Waking the thread for each small block would cost more than the block. */
    size_t half = self->settings.queue_bytes / 2;
    if (self->bytes >= half && self->bytes - taken->bytes < half)
        pthread_cond_broadcast(&self->changed);
    self->bytes -= taken->bytes;
    pthread_mutex_unlock(&self->lock);
    return taken;
}

tacit_error *intake_take_error(intake *self) {
    return g_steal_pointer(&self->error);
}

bool intake_was_full(intake *self) {
    pthread_mutex_lock(&self->lock);
    bool was_full = self->was_full;
    self->was_full = self->bytes >= self->settings.queue_bytes;
    pthread_mutex_unlock(&self->lock);
    return was_full;
}

bool intake_commit(intake *self, const char *position, tacit_error **error) {
    if (!self->source->kind->commit)
        return true;
    pthread_mutex_lock(&self->lock);
    self->committing = true;
    while (self->reading)
        pthread_cond_wait(&self->changed, &self->lock);
    bool ok = self->source->kind->commit(self->source, position, error);
    self->committing = false;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return ok;
}

void intake_stop(intake *self) {
    pthread_mutex_lock(&self->lock);
    if (!self->source->cancelled)
        self->stopped_at = g_get_monotonic_time();
    self->source->cancelled = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

void intake_free(intake *self) {
    intake_stop(self);
    pthread_t thread = self->thread;
    pthread_mutex_lock(&self->lock);
    while (!self->ended && !is_stuck(self))
        wait_for_change(self, g_get_monotonic_time() + FOREIGN_PATIENCE / 4);
    bool abandoned = self->abandoned = !self->ended;
    pthread_mutex_unlock(&self->lock);
    if (abandoned) {
        pthread_detach(thread);
        return;
    }
    pthread_join(thread, NULL);
    release(self);
}
