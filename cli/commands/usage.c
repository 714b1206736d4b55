#include "command.h"

static bool run(const call *self, tacit_error **error) {
    tacit_devices *devices = tacit_devices_open(self->options, error);
    tacit_table *table =
        devices ? tacit_usage(devices, self->arguments, self->argument_count, self->options, error) : NULL;
    tacit_devices_free(devices);
    return print_table(self, table, error);
}

const command usage_command = {
    .name = "usage",
    .group = GROUP_EVERYDAY,
    .arguments = "--db FILE INPUT... --by COLUMNS",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .summary = "Count records, handsets and sums by model, brand or any column",
    .details =
        "--by takes tac, model, brand, family, status, name, type, os, radio, volte, a catalogue's column "
        "or\n"
        "the log's; several are separated by commas. Handsets are counted exactly. Small groups go into\n"
        "(other), and a column that identifies people is refused.\n\n"
        "Examples:\n"
        "  tacit usage --db devices.db logs/ --by model --sum bytes\n"
        "  tacit usage --db devices.db logs/ --by cell --share wlan    Share of WLAN handsets in each cell\n"
        "  tacit usage --db devices.db logs/ --by cell,brand           Each cell's mix of brands\n"
        "  tacit usage --db devices.db logs/ --by name --top 20 --distinct imsi --since 2026-01-05\n",
    .options = "db by sum decimal distinct share top min-handsets since until memory " LOG_OPTIONS,
    .prints_table = true,
    .run = run,
};
