/* A librdkafka consumer for one topic: its settings, its troubles, and what it asks the brokers. */
#pragma once

#include <glib.h>
#include <librdkafka/rdkafka.h>
#include <tacit/core.h>

/* Starts as {0}, and must not move. */
typedef struct kafka_client {
    const tacit_options *options;
    char *topic, *name; /* `name` is for messages */
    rd_kafka_t *consumer;
    rd_kafka_topic_t *handle;
    bool starts_at_end, has_own_group;

    char *trouble;   /* the last failure to reach a broker */
    bool is_refused; /* by authentication or TLS, which waiting won't mend */
    bool is_running, is_cut_off;
    bool is_barred_from_group; /* so it has no offsets to give or take */
    gint64 checked_at;
    gint64 failing_since, failed_at, warned_at; /* of fetches that librdkafka tries again */
} kafka_client;

/* Obeys the options kafka and kafka-config. Close it whether or not this succeeds. */
bool kafka_client_open(kafka_client *self, const char *source, const tacit_options *options,
                       tacit_error **error);
/* Waits for a broker. Errors don't name the topic. */
bool kafka_client_count_partitions(kafka_client *self, int *count, tacit_error **error);
/* Where a job with no position starts in each of `count` partitions: appends int64_t offsets. */
bool kafka_client_first_offsets(kafka_client *self, int count, GArray *offsets, tacit_error **error);
/* Call it often. Every few seconds it asks for the partitions and returns their number, and otherwise 0. It
 * warns when the brokers go out of reach, and when they are back. */
int kafka_client_check(kafka_client *self);
/* For an error that polling gave. Fails unless librdkafka tries again, and waiting may mend it. */
bool kafka_client_bear(kafka_client *self, rd_kafka_resp_err_t code, const char *text, tacit_error **error);
void kafka_client_close(kafka_client *self);
