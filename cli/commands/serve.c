#include "command.h"

#include <tacit/serve.h>

static bool run(const call *self, tacit_error **error) {
    stop_on_signals(self);
    return tacit_serve(self->options, error);
}

const command serve_command = {
    .name = "serve",
    .group = GROUP_EVERYDAY,
    .arguments = "--db FILE",
    .summary = "Answer lookups over HTTP",
    .details = "GET /v1/devices/IMEI gives a device's record, and POST /v1/devices those of a JSON array.\n"
               "There are also /healthz, /metrics, /openapi.json and the report at /. It only reads the\n"
               "repository, and follows its changes. It listens on 127.0.0.1:8228 unless told otherwise.\n"
               "Limits: 10,000 entries and 1 MiB a batch, 900 connections, 30 s a request.\n\n"
               "Examples:\n"
               "  tacit serve --db models.db\n"
               "  curl localhost:8228/v1/devices/351234011234564\n"
               "  tacit serve --db models.db --listen 0.0.0.0:8228 --token-file /etc/tacit/token\n",
    .options = "db listen token-file no-token threads",
    .run = run,
};
