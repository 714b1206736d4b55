/* Starting centres that a user gives as rows of numbers. */
#pragma once

#include "ingest/typed/source.h"
#include "stream/cluster/model.h"

/* In any format that points come in: `typed`, or if that is NULL, the text. `means->cosine` is set. */
bool model_read_table(cluster_model self, slice text, typed_source *typed, const char *name,
                      tacit_error **error);
