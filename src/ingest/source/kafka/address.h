/* The text that names a topic, sets its client up and keeps its position. None of it needs librdkafka. */
#pragma once

#include "base/slice.h"

#include <stdint.h>
#include <tacit/core.h>

/* Splits kafka://BROKERS/TOPIC. The caller frees both with g_free. `brokers` may be empty. */
bool kafka_address_read(const char *source, char **brokers, char **topic, tacit_error **error);

typedef bool property_setter(void *context, const char *name, const char *value, tacit_error **error);

/* Reads NAME=VALUE lines, skipping empty ones and comments. No error shows a value, or a line without a name.
 */
bool kafka_properties_read(slice text, property_setter *set, void *context, tacit_error **error);

/* "kafka/1 CLUSTER OFFSET...", with the next offset of each partition from 0 on. Free it with g_free. */
char *kafka_position_write(uint64_t cluster, const GArray *offsets);
/* Appends int64_t offsets; none for NULL or for another kind of feed's position. */
bool kafka_position_read(const char *position, uint64_t *cluster, GArray *offsets, tacit_error **error);
