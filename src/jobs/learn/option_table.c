/* How logs enter and leave a repository. */
#include "base/options.h"

const option_spec learn_options[] = {
    {{"load-id", "NAME", NULL, "With --db: make all inputs one load, which replaces any of this name", 0},
     OPTION_TEXT,
     0,
     0},
    {{"trust-key", NULL, NULL, "With --db: store --key values even if they look like ids or addresses", 0},
     OPTION_SWITCH,
     0,
     0},
    {{"before", "DATE", NULL, "Drop the loads whose rows are all older", 0}, OPTION_TEXT, 0, 0},
    {{0}, 0, 0, 0},
};
