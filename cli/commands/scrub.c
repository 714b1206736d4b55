#include "command.h"

static bool run(const call *self, tacit_error **error) {
    return tacit_scrub(self->arguments, self->argument_count, self->options, write_output, NULL, error);
}

const command scrub_command = {
    .name = "scrub",
    .group = GROUP_PREPARING,
    .arguments = "INPUT...",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .summary = "Strip personal data from a log before it leaves the site",
    .details = "Keeps the IMEI, with a keyed pseudonym for its serial, and the agent, with its ids masked.\n"
               "Every other column is dropped unless --keep names it; a kept column of IMSIs, phone numbers\n"
               "or addresses gets pseudonyms too. `tacit learn` finds the same models in the output.\n\n"
               "Examples:\n"
               "  head -c 32 /dev/urandom > site.key\n"
               "  tacit scrub day.tsv.gz --key-file site.key | zstd > upload.tsv.zst\n"
               "  tacit scrub day.csv --key-file site.key --keep time,cell,bytes > upload.csv\n",
    .options = "keep key-file imei agent time sessions " TABLE_OPTIONS,
    .run = run,
};
