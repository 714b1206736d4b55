/* How logs enter and leave a repository. */
#include "base/options.h"

const option_spec learn_options[] = {
    {{"load-id", "NAME", NULL, "With --db: make all inputs one load, which replaces any of this name", 0}, OPTION_TEXT, 0, 0},
    {{"remove", "NAME", NULL, "Take out the load with this name, or #ID (repeats)", 0}, OPTION_TEXTS, 0, 0},
    {{"before", "DATE", NULL, "Drop the loads whose rows are all older", 0}, OPTION_TEXT, 0, 0},
    {{0}, 0, 0, 0},
};
