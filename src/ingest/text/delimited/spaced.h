/* Logs whose cells are separated by spaces, and whose agents hold spaces too. */
#pragma once

#include "ingest/layout.h"

/* Describes the text if it is such a log. Unless `declared`, most lines must show an IMEI to prove it. */
bool spaced_describe(layout *self, slice text, const tacit_options *options, bool declared);
