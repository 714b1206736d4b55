/* Sources that go on. */
#include "base/options.h"

const option_spec source_options[] = {
    {{"follow", NULL, NULL, "Keep reading the file as it grows and rotates", 'f'}, OPTION_SWITCH, 0, 0},
    {{"once", NULL, NULL, "Stop when the folder, followed file or topic has nothing more", 0},
     OPTION_SWITCH,
     0,
     0},
    {{"settle", "TIME", "5s", "A file that has not changed for this long is complete", 0},
     OPTION_DURATION,
     0,
     86400},
    {{"kafka", "NAME=VALUE", NULL, "A librdkafka client property; it may be repeated", 0},
     OPTION_TEXTS,
     0,
     0},
    {{"kafka-config", "FILE", NULL, "Such properties, one a line: the place for passwords", 0},
     OPTION_TEXT,
     0,
     0},
    {{"job", "NAME", NULL, "Keep the position under this name (default: the source's)", 0},
     OPTION_TEXT,
     0,
     0},
    {{0}, 0, 0, 0},
};
