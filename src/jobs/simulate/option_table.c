/* Sample traffic. */
#include "base/options.h"

const option_spec simulate_options[] = {
    {{"rows", "N", "50000", "Rows to write", 0}, OPTION_INTEGER, 1, 1e12},
    {{"tacs", "N", "12", "TACs to invent; the later ones are ever rarer", 0}, OPTION_INTEGER, 12, 1e6},
    {{"encrypted", NULL, NULL, "Write flows with hosts and radio types, and few agents", 0},
     OPTION_SWITCH,
     0,
     0},
    {{0}, 0, 0, 0},
};
