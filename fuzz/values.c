/* One cell as an agent, a host, an IMEI and a time. A scrubbed agent is clean text without a long number. */
#include "base/timestamp.h"
#include "model/host.h"
#include "model/imei.h"
#include "model/scrub.h"

static void check_agent(slice agent) {
    if (!is_plain_text(agent))
        abort();
    for (size_t index = 0, digits = 0; index < agent.size; index++) {
        digits = g_ascii_isdigit(agent.data[index]) ? digits + 1 : 0;
        if (digits >= HANDSET_DIGITS || g_ascii_iscntrl(agent.data[index]))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slice text = {(const char *)data, size};
    buffer scrubbed = {0}, shortened = {0}, again = {0};
    scrub_agent(text, &scrubbed);
    check_agent(buffer_text(&scrubbed));
    scrub_agent(mask_long_hex(text, &shortened), &again);
    if (!slice_equal(buffer_text(&scrubbed), buffer_text(&again)))
        abort();
    again.size = 0;
    scrub_host(host_in(text), &again);
    check_agent(buffer_text(&again));
    mask_ids_in_file_name(text, &again);
    scrub_stored_agent(text, &again);
    g_free(message_copy(text));
    buffer_free(&scrubbed);
    buffer_free(&shortened);
    buffer_free(&again);

    imei id;
    if (!imei_parse(text, UINT32_MAX, &id) && !are_eight_digits(id.digits))
        abort();
    char written[TIME_TEXT_SIZE];
    time_write(time_read(&(time_reader){0}, text), written);
    return 0;
}
