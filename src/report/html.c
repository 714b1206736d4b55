#include "report/html.h"

#include "report/assets.h"
#include "report/figures.h"

#include <sodium.h>

static void add_escaped(buffer *out, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);
static void add_escaped(buffer *out, const char *format, va_list arguments) {
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments),
                    *valid = g_utf8_make_valid(markup ? markup : "", -1);
    buffer_add(out, slice_of(valid));
}

void html_add(buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_escaped(out, format, arguments);
    va_end(arguments);
}

void html_add_data(buffer *out, const char *id, const buffer *json) {
    html_add(out, "<script type='application/json' id='%s'>", id);
    /* JSON has a < only inside strings, where it could end the element or start a comment. */
    for (slice rest = buffer_text(json); rest.size;) {
        size_t before = rest.size;
        slice plain = slice_take(&rest, '<');
        buffer_add(out, plain);
        buffer_add(out, plain.size < before ? SLICE("\\u003c") : SLICE(""));
    }
    html_add(out, "</script>\n");
    out->failed = out->failed || json->failed;
}

static char *policy_hash(const char *text) {
    unsigned char digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, (const unsigned char *)text, strlen(text));
    return g_base64_encode(digest, sizeof digest);
}

void html_begin(buffer *out, const page_frame *frame) {
    /* A second line of defence: the browser runs only our own style and script, and fetches nothing. */
    g_autofree char *rules = g_strconcat(asset_page_css, frame->style, NULL), *style = policy_hash(rules),
                    *script = policy_hash(frame->script ? frame->script : "");
    html_add(out,
             "<!doctype html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
             "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; base-uri 'none';"
             " style-src 'sha256-%s'; script-src 'sha256-%s'\">\n"
             "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
             "<meta name='format-detection' content='telephone=no'>\n<title>%s: %s</title>\n",
             style, script, frame->title, frame->subject);
    if (frame->refresh_seconds)
        html_add(out, "<meta http-equiv='refresh' content='%d'>\n", frame->refresh_seconds);
    buffer_printf(out, "<style>%s</style>\n", rules);
    html_add(out, "</head>\n<body>\n<header><h1>%s <span>%s</span></h1>\n", frame->title, frame->subject);
}

void html_end_header(buffer *out) {
    html_add(out, "</header>\n<main>\n");
}

void html_end(buffer *out, const page_frame *frame) {
    html_add(out, "</main>\n<footer>Written by tacit %s on %s.</footer>\n", TACIT_VERSION,
             figure_time(g_get_real_time()).text);
    if (frame->script)
        buffer_printf(out, "<script>%s</script>\n", frame->script);
    html_add(out, "</body>\n</html>\n");
}

void html_begin_card(buffer *out, const char *id, const char *title, bool is_wide) {
    html_add(out, "<section id='%s' class='card%s'><h2>%s</h2>\n", id, is_wide ? " wide" : "", title);
}

void html_end_card(buffer *out) {
    html_add(out, "</section>\n");
}

void html_add_tile(buffer *out, const char *value, const char *label, const char *note_format, ...) {
    html_add(out, "<div class='tile'><b>%s</b> <span>%s</span> <small>", value, label);
    va_list arguments;
    va_start(arguments, note_format);
    add_escaped(out, note_format, arguments);
    va_end(arguments);
    html_add(out, "</small></div>\n");
}
