/* The files in assets/, which the build embeds as terminated text. */
#pragma once

extern const char asset_page_css[], asset_stream_css[], asset_devices_js[], asset_table_js[];
