/* A topic's messages as lines. The job assigns itself every partition and keeps the offsets with its state;
 * the group's offsets only follow, for those who watch the lag. */
#include "base/error.h"
#include "ingest/source/feed.h"

#if TACIT_KAFKA

#include "base/memory.h"
#include "base/options.h"
#include "ingest/source/kafka/address.h"
#include "ingest/source/kafka/client.h"

#include <inttypes.h>
#include <xxhash.h>

enum { CLUSTER_ID_MILLISECONDS = 10000, LAST_COMMIT_MILLISECONDS = 5000 };

typedef struct kafka_feed {
    feed base;
    kafka_client client;
    uint64_t cluster, lines;
    GArray *offsets; /* the next of each partition; 0 is wherever it starts */
    GArray *at_end;  /* a gboolean for each */
    guint assigned;
    bool moved;
    buffer text;
    char *position;
    rd_kafka_queue_t *commits;
    unsigned unanswered;
    bool warned_of_commit;
} kafka_feed;

static rd_kafka_topic_partition_list_t *list_offsets(const kafka_feed *self, const GArray *offsets,
                                                     guint first, int64_t for_start) {
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)offsets->len);
    for (guint partition = first; partition < offsets->len; partition++) {
        int64_t offset = g_array_index(offsets, int64_t, partition);
        rd_kafka_topic_partition_list_add(list, self->client.topic, (int32_t)partition)->offset =
            offset ? offset : for_start;
    }
    return list;
}

static bool assign_up_to(kafka_feed *self, guint count, tacit_error **error) {
    if (count <= self->assigned)
        return true;
    g_array_set_size(self->offsets, count);
    g_array_set_size(self->at_end, count);
    rd_kafka_topic_partition_list_t *list =
        list_offsets(self, self->offsets, self->assigned, RD_KAFKA_OFFSET_BEGINNING);
    rd_kafka_error_t *refusal = rd_kafka_incremental_assign(self->client.consumer, list);
    rd_kafka_topic_partition_list_destroy(list);
    self->assigned = count;
    self->moved = true;
    if (!refusal)
        return true;
    fail(error, "cannot read: %s", rd_kafka_error_string(refusal));
    rd_kafka_error_destroy(refusal);
    return false;
}

static bool start_anew(tacit_error **error, const char *cause) {
    return fail(error,
                "%s; to read it from its start, give watch a new --job NAME, or cluster a new --checkpoint",
                cause);
}

/* Gaps are also left by transactions and compaction, so only one at the partition's start is a loss. */
static bool move_to(kafka_feed *self, int32_t partition, int64_t offset, tacit_error **error) {
    int64_t *expected = &g_array_index(self->offsets, int64_t, partition), oldest, end;
    if (offset < *expected)
        return start_anew(error,
                          "it ends before the saved position, so it was made anew or has lost messages");
    if (offset > *expected && *expected &&
        !rd_kafka_get_watermark_offsets(self->client.consumer, self->client.topic, partition, &oldest,
                                        &end) &&
        oldest > *expected)
        say(self->client.options, TACIT_WARNING,
            "%s: partition %d: the broker deleted %" PRId64
            " messages before they were read; keep them for longer",
            self->client.name, partition, MIN(oldest, offset) - *expected);
    self->moved = self->moved || offset > *expected;
    *expected = offset;
    return true;
}

/* A message is any number of lines, or one JSON object however it is laid out. */
static void add_message(buffer *text, slice message) {
    /* A schema registry's JSON comes after a zero and a schema number. */
    if (message.size > 5 && !message.data[0] && message.data[5] == '{')
        message = slice_from(message, 5);
    size_t start = text->size;
    buffer_add(text, message);
    if (slice_starts(message, SLICE("{\n")) || slice_starts(message, SLICE("{\r\n")))
        for (size_t at = start; at < text->size; at++)
            text->data[at] = text->data[at] == '\n' || text->data[at] == '\r' ? ' ' : text->data[at];
    if (text->size > start && text->data[text->size - 1] != '\n')
        buffer_add_char(text, '\n');
}

static bool take(kafka_feed *self, const rd_kafka_message_t *message, tacit_error **error) {
    bool is_end = message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
    if (message->err && !is_end)
        return kafka_client_bear(&self->client, message->err, rd_kafka_message_errstr(message), error);
    if (!move_to(self, message->partition, message->offset, error))
        return false;
    g_array_index(self->at_end, gboolean, message->partition) |= is_end;
    if (!is_end) {
        g_array_index(self->offsets, int64_t, message->partition)++;
        self->moved = true;
        add_message(&self->text, (slice){message->payload, message->len});
    }
    return !self->text.failed || fail_memory(error);
}

static uint64_t backlog(const kafka_feed *self) {
    uint64_t messages = 0;
    int64_t oldest, end;
    for (guint partition = 0; partition < self->offsets->len; partition++)
        if (!rd_kafka_get_watermark_offsets(self->client.consumer, self->client.topic, (int32_t)partition,
                                            &oldest, &end))
            messages += (uint64_t)MAX(0, end - MAX(oldest, g_array_index(self->offsets, int64_t, partition)));
    return messages;
}

static bool has_ended(const kafka_feed *self) {
    for (guint partition = 0; partition < self->at_end->len; partition++)
        if (!g_array_index(self->at_end, gboolean, partition))
            return false;
    return option_switch(self->client.options, "once");
}

static bool gather(kafka_feed *self, size_t most_bytes, double timeout, tacit_error **error) {
    bool ok = assign_up_to(self, (guint)kafka_client_check(&self->client), error);
    rd_kafka_message_t *message;
    for (int wait = (int)(timeout * 1000); ok && self->text.size < most_bytes &&
                                           (message = rd_kafka_consumer_poll(self->client.consumer, wait));
         wait = 0) {
        ok = take(self, message, error);
        rd_kafka_message_destroy(message);
    }
    return ok;
}

static feed_status next_lines(feed *base, size_t most_bytes, double timeout, feed_block *block,
                              tacit_error **error) {
    kafka_feed *self = (kafka_feed *)base;
    self->text.size = 0;
    if (has_ended(self))
        return FEED_ENDED;
    if (!gather(self, most_bytes, timeout, error)) {
        error_prefix(error, self->client.name);
        return FEED_FAILED;
    }
    base->is_cut_off = self->client.is_cut_off;
    if (!self->moved)
        return FEED_QUIET;
    self->moved = false;
    g_free(self->position);
    self->position = kafka_position_write(self->cluster, self->offsets);
    slice text = buffer_text(&self->text);
    *block = (feed_block){text, self->client.name, self->lines, {0}, self->position, backlog(self), {0}, {0}};
    if (!self->lines && text.size)
        block->head = text;
    self->lines += count_line_ends(text);
    return FEED_LINES;
}

static void on_commit(rd_kafka_t *consumer, rd_kafka_resp_err_t code,
                      rd_kafka_topic_partition_list_t *offsets, void *context) {
    (void)consumer, (void)offsets;
    kafka_feed *self = context;
    self->unanswered--;
    if (code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED)
        kafka_client_bear(&self->client, code, "", NULL);
    else if (code && !self->warned_of_commit && !self->client.is_barred_from_group)
        say(self->client.options, TACIT_WARNING, "%s: cannot commit the group's offsets: %s",
            self->client.name, rd_kafka_err2str(code));
    self->warned_of_commit = code;
}

static bool commit(feed *base, const char *position, tacit_error **error) {
    kafka_feed *self = (kafka_feed *)base;
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(int64_t));
    uint64_t cluster;
    if (self->client.is_barred_from_group)
        return true;
    if (!kafka_position_read(position, &cluster, offsets, error))
        return false;
    rd_kafka_topic_partition_list_t *list = list_offsets(self, offsets, 0, 0);
    self->unanswered += !rd_kafka_commit_queue(self->client.consumer, list, self->commits, on_commit, self);
    rd_kafka_topic_partition_list_destroy(list);
    rd_kafka_queue_poll_callback(self->commits, 0);
    return true;
}

static void close_kafka(feed *base) {
    kafka_feed *self = (kafka_feed *)base;
    while (self->unanswered && rd_kafka_queue_poll_callback(self->commits, LAST_COMMIT_MILLISECONDS))
        continue;
    if (self->commits)
        rd_kafka_queue_destroy(self->commits);
    kafka_client_close(&self->client);
    g_array_unref(self->offsets);
    g_array_unref(self->at_end);
    buffer_free(&self->text);
    g_free(self->position);
    g_free(self);
}

static bool connect_at(kafka_feed *self, const char *position, tacit_error **error) {
    kafka_client *client = &self->client;
    int count = 0;
    uint64_t saved_cluster = 0;
    if (!kafka_position_read(position, &saved_cluster, self->offsets, error) ||
        !kafka_client_count_partitions(client, &count, error))
        return false;
    char *cluster = rd_kafka_clusterid(client->consumer, CLUSTER_ID_MILLISECONDS);
    self->cluster = cluster ? XXH3_64bits(cluster, strlen(cluster)) : saved_cluster;
    rd_kafka_mem_free(client->consumer, cluster);
    if (saved_cluster && saved_cluster != self->cluster)
        return start_anew(error, "the saved position is that of another Kafka cluster");
    if (self->offsets->len > (guint)count)
        return start_anew(error, "it has fewer partitions than the saved position, so it was made anew");
    if (!self->offsets->len && !kafka_client_first_offsets(client, count, self->offsets, error))
        return false;
    self->commits = rd_kafka_queue_new(client->consumer);
    client->is_running = true;
    return assign_up_to(self, (guint)count, error);
}

feed *feed_open_kafka(const feed_request *request, tacit_error **error) {
    static const feed_kind kind = {.next = next_lines, .commit = commit, .close = close_kafka};
    kafka_feed *self = g_new0(kafka_feed, 1);
    self->base.kind = &kind;
    self->offsets = g_array_new(FALSE, TRUE, sizeof(int64_t));
    self->at_end = g_array_new(FALSE, TRUE, sizeof(gboolean));
    if (kafka_client_open(&self->client, request->source, request->options, error) &&
        (connect_at(self, request->position, error) || error_prefix(error, self->client.name)))
        return &self->base;
    close_kafka(&self->base);
    return NULL;
}

#else

feed *feed_open_kafka(const feed_request *request, tacit_error **error) {
    (void)request;
    fail(error, "this tacit was built without librdkafka; build it with -DTACIT_KAFKA=ON");
    return NULL;
}

#endif
