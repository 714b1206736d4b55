/* An HTTP server that answers from a table of routes. It logs no request, since a path may hold an IMEI. */
#pragma once

#include "base/memory.h"

#include <tacit/core.h>

enum { HTTP_LARGEST_BODY = 1 << 20 };

enum {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_NOT_FOUND = 404,
    HTTP_TOO_LARGE = 413,
    HTTP_UNAVAILABLE = 503,
    HTTP_STATUSES = 600
};

typedef struct http_server http_server;

typedef struct http_request {
    const http_server *server;
    slice rest; /* of the path, decoded, after a route that ends in * */
    slice body;
} http_request;

/* It comes to a handler as an empty 200 of JSON. */
typedef struct http_reply {
    unsigned status;
    const char *type;
    buffer body;
    GBytes *shared; /* in place of `body`; the server takes over this reference */
} http_reply;

/* Makes it {"error": message}. */
void http_refuse(http_reply *reply, unsigned status, const char *message);

typedef struct http_route {
    const char *method, *path; /* GET serves HEAD too */
    /* Called from the server's threads, several at once. */
    void (*answer)(void *context, const http_request *request, http_reply *reply);
    bool is_open; /* it needs no token */
} http_route;

/* Obeys the options of http_access_read, and says where it listens. `routes` ends with {0}. */
http_server *http_start(const http_route *routes, void *context, unsigned threads,
                        const tacit_options *options, tacit_error **error);
/* How many replies have had this status. */
uint64_t http_count(const http_server *self, unsigned status);
/* Takes no more connections, finishes the requests that have begun, and frees the server. */
void http_stop(http_server *self);
