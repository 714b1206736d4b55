/* A whole log: archives, UTF-16, dialects, JSON, column finding and rows. */
#include "ingest/log/log.h"
#include "ingest/reader/input.h"

static bool bind_columns(void *context G_GNUC_UNUSED, section *part, slice opening, tacit_error **error) {
    part->binding = g_new0(log_columns, 1);
    sample first_rows;
    bool ok = sample_read(&first_rows, part->shape, opening, error) &&
              log_bind(part->binding, part->shape, &first_rows,
                       &(log_plan){.needs_agent = true, .wants_time = true}, NULL, 0, error);
    sample_free(&first_rows);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input_content opened;
    if (!content_open(&opened, source_open_memory((slice){(const char *)data, size}), (content_request){0},
                      NULL))
        return 0;
    input *blocks = input_new(opened, NULL, bind_columns, NULL);
    g_autofree log_reader *records = g_new0(log_reader, 1);
    rows *batch = rows_new();
    row_block current = {0};
    /* An archive may unpack to far more than a fuzzer has time for. */
    for (int left = 8; left && input_next(blocks, &current, NULL) && current.part; left--) {
        block_start_rows(&current, batch, 0);
        while (rows_next(batch) && log_read(current.part->binding, batch, records))
            for (const record *each = records->records.items;
                 each < records->records.items + records->records.count; each++)
                if (each->key.size != TAC_DIGITS || !are_eight_digits(each->key.data) ||
                    each->agent.size > LONGEST_AGENT)
                    abort();
    }
    block_free(&current);
    rows_free(batch);
    input_free(blocks);
    return 0;
}
