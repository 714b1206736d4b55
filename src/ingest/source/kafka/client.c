#include "base/error.h"

#if TACIT_KAFKA

#include "base/options.h"
#include "ingest/source/feed.h"
#include "ingest/source/kafka/address.h"
#include "ingest/source/kafka/client.h"
#include "ingest/source/source.h"

enum { LARGEST_CONFIG = 1 << 20, PROBLEM_BYTES = 512, ASK_MILLISECONDS = 500, ANSWER_MILLISECONDS = 20000 };

enum { CHECK_MILLISECONDS = 1500 };
static const gint64 FIRST_CONTACT = 10 * G_TIME_SPAN_SECOND, USUAL_CHECK = 5 * G_TIME_SPAN_SECOND,
                    TROUBLED_CHECK = G_TIME_SPAN_SECOND / 2;

/* Failures that are closer than this are one spell, which is warned of once in so long, and ends --once. */
static const gint64 FAILURE_GAP = 10 * G_TIME_SPAN_SECOND, LONG_FAILURE = G_TIME_SPAN_MINUTE;

static const char *const defaults[][2] = {
    {"client.id", "tacit"},
    {"group.id", "tacit"},
    {"fetch.wait.max.ms", "100"},
    {"reconnect.backoff.max.ms", "2000"},
    /* We join no group: this only limits how long a commit, and so our end, waits for a broker. */
    {"session.timeout.ms", "3000"},
    {"queued.min.messages", "1000000"},
    {"log.connection.close", "false"}};
/* Counting every message once depends on these. */
static const char *const required[][2] = {{"enable.auto.commit", "false"},
                                          {"enable.auto.offset.store", "false"},
                                          {"enable.partition.eof", "true"},
                                          {"auto.offset.reset", "earliest"}};

typedef struct setup {
    kafka_client *client;
    rd_kafka_conf_t *settings;
} setup;

/* librdkafka's own message may quote the value, which may be a secret. */
static bool set_property(void *context, const char *name, const char *value, tacit_error **error) {
    const setup *self = context;
    char problem[PROBLEM_BYTES];
    if (!strcmp(name, "sasl.jaas.config"))
        return fail_misuse(error,
                           "sasl.jaas.config is for Java clients; set sasl.username and sasl.password");
    rd_kafka_conf_res_t result = rd_kafka_conf_set(self->settings, name, value, problem, sizeof problem);
    if (result != RD_KAFKA_CONF_OK)
        return fail_misuse(
            error, "librdkafka %s %s; see its CONFIGURATION.md",
            result == RD_KAFKA_CONF_UNKNOWN ? "has no property" : "does not take that value for", name);
    if (!strcmp(name, "enable.auto.commit") && g_ascii_strcasecmp(value, "false") != 0)
        say(self->client->options, TACIT_WARNING,
            "enable.auto.commit is ignored: offsets are committed after each stage");
    if (!strcmp(name, "group.id"))
        self->client->has_own_group = true;
    if (!strcmp(name, "auto.offset.reset"))
        self->client->starts_at_end =
            g_regex_match_simple("^(largest|latest|end)$", value, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    return true;
}

static bool read_config(setup *self, const char *path, tacit_error **error) {
    source *text = source_as_utf8(source_open_file(path, error), error);
    slice lines;
    bool ok = text && source_peek(text, LARGEST_CONFIG + 1, &lines, error) &&
              (lines.size <= LARGEST_CONFIG || fail(error, "properties may take 1 MiB at most")) &&
              kafka_properties_read(lines, set_property, self, error);
    source_close(text);
    return ok || error_prefix(error, source_name(path));
}

static bool configure(setup *self, const char *brokers, tacit_error **error) {
    const tacit_options *options = self->client->options;
    for (size_t index = 0; index < G_N_ELEMENTS(defaults); index++)
        (void)rd_kafka_conf_set(self->settings, defaults[index][0], defaults[index][1], NULL, 0);
    const char *path = option_text(options, "kafka-config"), *given;
    if (path && !read_config(self, path, error))
        return false;
    for (size_t index = 0; (given = option_text_at(options, "kafka", index)); index++)
        if (!kafka_properties_read(slice_of(given), set_property, self, error))
            return error_prefix(error, "--kafka");
    for (size_t index = 0; index < G_N_ELEMENTS(required); index++)
        (void)rd_kafka_conf_set(self->settings, required[index][0], required[index][1], NULL, 0);
    size_t size = 0;
    if (*brokers)
        return set_property(self, "bootstrap.servers", brokers, error);
    return (rd_kafka_conf_get(self->settings, "bootstrap.servers", NULL, &size) == RD_KAFKA_CONF_OK &&
            size > 1) ||
           fail_misuse(error, "name a broker, as in kafka://broker:9092/topic, or set bootstrap.servers");
}

static void note_cut_off(kafka_client *self) {
    if (self->is_running && !self->is_cut_off)
        say(self->options, TACIT_WARNING, "%s: no broker can be reached, still trying: %s", self->name,
            self->trouble);
    self->is_cut_off = true;
}

static void on_error(rd_kafka_t *consumer, int code, const char *reason, void *context) {
    (void)consumer;
    kafka_client *self = context;
    bool all_down = code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
    if (!self->trouble || (!all_down && !self->is_refused)) {
        g_free(self->trouble);
        self->trouble = g_strdup(reason);
    }
    self->is_refused =
        self->is_refused || code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
    if (all_down)
        note_cut_off(self);
}

static void note_contact(kafka_client *self) {
    if (self->is_running && self->is_cut_off)
        say(self->options, TACIT_WARNING, "%s: the brokers are back", self->name);
    self->is_cut_off = self->is_refused = false;
    g_free(g_steal_pointer(&self->trouble));
}

bool kafka_client_open(kafka_client *self, const char *address, const tacit_options *options,
                       tacit_error **error) {
    g_autofree char *brokers = NULL;
    self->options = options;
    if (!kafka_address_read(address, &brokers, &self->topic, error))
        return false;
    self->name = g_strconcat(FEED_TOPIC_NAME, self->topic, NULL);
    setup made = {self, rd_kafka_conf_new()};
    rd_kafka_conf_set_log_cb(made.settings, NULL);
    rd_kafka_conf_set_error_cb(made.settings, on_error);
    rd_kafka_conf_set_opaque(made.settings, self);
    char problem[PROBLEM_BYTES];
    if (configure(&made, brokers, error) &&
        !(self->consumer = rd_kafka_new(RD_KAFKA_CONSUMER, made.settings, problem, sizeof problem)))
        fail(error, "cannot start the Kafka client: %s", problem);
    if (!self->consumer) {
        rd_kafka_conf_destroy(made.settings);
        return false;
    }
    rd_kafka_poll_set_consumer(self->consumer);
    return (self->handle = rd_kafka_topic_new(self->consumer, self->topic, NULL)) ||
           fail(error, "%s: %s", self->name, rd_kafka_err2str(rd_kafka_last_error()));
}

/* After these, librdkafka has stopped, passes over messages, or would be refused for ever. */
static bool is_lasting(rd_kafka_resp_err_t code) {
    switch (code) {
    case RD_KAFKA_RESP_ERR__FATAL:
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_UNSUPPORTED_COMPRESSION_TYPE:
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
        return true;
    default:
        return false;
    }
}

bool kafka_client_bear(kafka_client *self, rd_kafka_resp_err_t code, const char *text, tacit_error **error) {
    if (code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED) {
        if (!self->is_barred_from_group)
            say(self->options, TACIT_WARNING,
                "%s: the broker denies access to the group, so its offsets are neither read nor committed",
                self->name);
        self->is_barred_from_group = true;
        return true;
    }
    gint64 now = g_get_monotonic_time();
    if (!self->failed_at || now - self->failed_at > FAILURE_GAP)
        self->failing_since = now;
    self->failed_at = now;
    if (is_lasting(code) ||
        (now - self->failing_since > LONG_FAILURE && option_switch(self->options, "once")))
        return fail(error, "cannot read: %s", text);
    if (!self->warned_at || now - self->warned_at > LONG_FAILURE) {
        say(self->options, TACIT_WARNING, "%s: %s; trying again", self->name, text);
        self->warned_at = now;
    }
    return true;
}

/* For when nothing is assigned yet, so that polling only delivers errors. */
static bool hear_errors(kafka_client *self, tacit_error **error) {
    rd_kafka_message_t *message = rd_kafka_consumer_poll(self->consumer, ASK_MILLISECONDS / 5);
    bool ok = !message || kafka_client_bear(self, message->err, rd_kafka_message_errstr(message), error);
    if (message)
        rd_kafka_message_destroy(message);
    return ok && options_check_cancel(self->options, error);
}

static rd_kafka_resp_err_t ask_for_partitions(const kafka_client *self, int milliseconds, int *count) {
    const struct rd_kafka_metadata *answer;
    rd_kafka_resp_err_t code = rd_kafka_metadata(self->consumer, 0, self->handle, &answer, milliseconds);
    if (code)
        return code;
    code = answer->topic_cnt ? answer->topics[0].err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    *count = code ? 0 : answer->topics[0].partition_cnt;
    rd_kafka_metadata_destroy(answer);
    return code;
}

bool kafka_client_count_partitions(kafka_client *self, int *count, tacit_error **error) {
    gint64 until = g_get_monotonic_time() + FIRST_CONTACT;
    rd_kafka_resp_err_t code;
    for (int patience = ASK_MILLISECONDS; (code = ask_for_partitions(self, patience, count));
         patience += ASK_MILLISECONDS) {
        if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
            return fail(error, "there is no such topic; check its name, or create it");
        if (code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED)
            return fail(error, "%s", rd_kafka_err2str(code));
        if (!hear_errors(self, error))
            return false;
        if (self->is_refused || g_get_monotonic_time() > until || options_stop_requested(self->options))
            return fail(error, "%s: %s",
                        self->is_refused ? "the connection was refused; check the TLS and SASL properties"
                                         : "no broker answers",
                        self->trouble ? self->trouble : rd_kafka_err2str(code));
    }
    note_contact(self);
    return true;
}

/* librdkafka doesn't say that all brokers are down while it has a connection that it has not needed. */
int kafka_client_check(kafka_client *self) {
    int count = 0;
    if (g_get_monotonic_time() - self->checked_at < (self->trouble ? TROUBLED_CHECK : USUAL_CHECK))
        return 0;
    if (!ask_for_partitions(self, CHECK_MILLISECONDS, &count))
        note_contact(self);
    else if (self->trouble)
        note_cut_off(self);
    self->checked_at = g_get_monotonic_time();
    return count;
}

/* A broker that denies the group names no coordinator for it, and says why only in a poll. */
static rd_kafka_resp_err_t ask_for_group_offsets(kafka_client *self, rd_kafka_topic_partition_list_t *list) {
    gint64 until = g_get_monotonic_time() + ANSWER_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    for (int patience = ASK_MILLISECONDS; !self->is_barred_from_group; patience += ASK_MILLISECONDS) {
        rd_kafka_resp_err_t code = rd_kafka_committed(self->consumer, list, patience);
        if (code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED)
            kafka_client_bear(self, code, "", NULL);
        else if (!code || !hear_errors(self, NULL) || g_get_monotonic_time() > until)
            return code;
    }
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

bool kafka_client_first_offsets(kafka_client *self, int count, GArray *offsets, tacit_error **error) {
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(count);
    rd_kafka_topic_partition_list_add_range(list, self->topic, 0, count - 1);
    rd_kafka_resp_err_t code = self->has_own_group ? ask_for_group_offsets(self, list) : 0;
    for (int partition = 0; !code && partition < count; partition++) {
        int64_t offset = list->elems[partition].offset, oldest = 0, end = 0;
        if (offset < 0 && self->starts_at_end)
            code = rd_kafka_query_watermark_offsets(self->consumer, self->topic, partition, &oldest, &end,
                                                    ANSWER_MILLISECONDS);
        offset = MAX(offset, end);
        g_array_append_val(offsets, offset);
    }
    rd_kafka_topic_partition_list_destroy(list);
    return !code || fail(error, "cannot find where to start: %s", rd_kafka_err2str(code));
}

void kafka_client_close(kafka_client *self) {
    if (self->handle)
        rd_kafka_topic_destroy(self->handle);
    /* There is no group to leave. */
    if (self->consumer)
        rd_kafka_destroy_flags(self->consumer, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    g_free(self->topic);
    g_free(self->name);
    g_free(self->trouble);
}

#endif
