/* Whole pcap and pcapng files: links, IP, tunnels, reassembly and the join. Every line has five cells. */
#include "ingest/capture/listing.h"

static void check_cells(slice lines) {
    while (lines.size) {
        slice line = slice_take(&lines, '\n');
        size_t tabs = 0;
        for (size_t index = 0; index < line.size; index++)
            tabs += line.data[index] == '\t';
        if (tabs != 4)
            abort();
    }
}

static void check_rows(typed_source *rows) {
    buffer text = {0};
    for (typed_rows some; rows && typed_source_next(rows, 4096, &some, NULL) && some.batch;)
        typed_print_rows(some, &text);
    check_cells(buffer_text(&text));
    buffer_free(&text);
    typed_source_close(rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tacit_options *options = tacit_options_new();
    tacit_options_set(options, "memory", "1M", NULL);
    tacit_options_set(options, "hosts", "host", NULL);
    capture *self = capture_new(options);
    capture_list(self, (capture_listing){.all = true});
    typed_source *rows =
        capture_open(self, source_open_memory((slice){(const char *)data, size}), "input", NULL);
    check_rows(rows);
    check_rows(capture_open_rest(self));
    capture_finish(self, NULL);
    capture_free(self);
    tacit_options_free(options);
    return 0;
}
