/* A spill in an unnamed temporary SQLite file under TMPDIR, which goes when the process does. */
#pragma once

#include "model/spill.h"

spill *spill_to_file(tacit_error **error);
