/* Which handset held an address at a time: what --sessions joins a sensor's or a proxy's log to. */
#pragma once

#include "base/timestamp.h"
#include "model/imei.h"

typedef struct session_table session_table;

/* Reads tables and captures, in order. */
session_table *session_table_load(const char *const *paths, size_t count, const tacit_options *options,
                                  tacit_error **error);
/* Returns NULL, or why no one handset held the address then. Any thread may call it. */
const skip_reason *session_table_find(const session_table *self, slice address, time_span when, imei *out);
void session_table_free(session_table *self);

extern const skip_reason no_session, client_is_no_address;
