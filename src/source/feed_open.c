/* Picks the kind of feed that a source's name asks for. */
#include "source/feed.h"

feed *feed_open(const char *source, const char *position, const tacit_options *options, tacit_error **error) {
    (void)options;
    return feed_open_file(source, position, error);
}
