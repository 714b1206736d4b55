/* Requests and sessions as typed rows. */
#pragma once

#include "ingest/capture/traffic/requests.h"
#include "ingest/typed/batch.h"
#include "model/arrow_builder.h"

/* Starts as {0}. */
typedef struct capture_rows {
    arrow_builder cells;
    bool has_radio;
    buffer unfolded;
} capture_rows;

/* Each sets the columns, and forgets any rows. */
void rows_of_requests(capture_rows *self, bool has_radio);
void rows_of_sessions(capture_rows *self, bool has_radio);
void rows_add_request(capture_rows *self, int64_t time, const request *joined);
void rows_add_session(capture_rows *self, const session_row *row);
/* Moves the rows out. */
typed_batch *rows_take_batch(capture_rows *self, tacit_error **error);
void capture_rows_free(capture_rows *self);
