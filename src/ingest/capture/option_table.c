/* Live packets. */
#include "base/options.h"

const option_spec capture_options[] = {
    {{"interface", "NAME", NULL, "Capture live packets from this network interface", 'i'}, OPTION_TEXT, 0, 0},
    {{"filter", "EXPRESSION", NULL, "Capture only what matches this tcpdump filter", 0}, OPTION_TEXT, 0, 0},
    {{0}, 0, 0, 0},
};
