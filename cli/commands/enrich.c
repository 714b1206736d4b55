#include "command.h"

static bool run(const call *self, tacit_error **error) {
    tacit_devices *devices = tacit_devices_open(self->options, error);
    bool ok = devices && tacit_enrich(devices, self->arguments, self->argument_count, self->options,
                                      write_output, NULL, error);
    tacit_devices_free(devices);
    return ok;
}

const command enrich_command = {
    .name = "enrich",
    .group = GROUP_EVERYDAY,
    .arguments = "--db FILE INPUT...",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .summary = "Add model columns to a log",
    .details =
        "Writes the log back in its own format and order, with its fields untouched and the new columns at\n"
        "the end. Rows without a usable IMEI stay, with no model. It adds model, brand, family, status\n"
        "and the catalogues' columns, or those of --add. Parquet stays Parquet; --output converts.\n\n"
        "Examples:\n"
        "  tacit enrich --db devices.db day.tsv.gz > enriched.tsv\n"
        "  tacit enrich --db devices.db day.csv --add 'model,Marketing Name,wlan' > enriched.csv\n"
        "  tacit enrich --db devices.db http.log --sessions radius.pcap > enriched.log\n",
    .options = "db add output " LOG_OPTIONS,
    .run = run,
};
