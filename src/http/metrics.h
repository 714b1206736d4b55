/* Prometheus's text format. A name that ends in _total is a counter's, and any other a gauge's. */
#pragma once

#include "http/server.h"

/* Starts the reply with the version and the start time, in microseconds since 1970, and returns its body. */
buffer *metrics_begin(http_reply *reply, int64_t started);
/* A metric with one value. */
void metric_add(buffer *out, const char *name, const char *help, double value);
/* A metric with a value for each text of a label: declare it once, then add them. */
void metric_declare(buffer *out, const char *name, const char *help);
void metric_add_labelled(buffer *out, const char *name, const char *label, const char *text, double value);
