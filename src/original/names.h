/* The module `original` holds what exists only to speak the names of D3D12LookDevPT, the program whose projects,
 * scripts and MCP clients also work with Lookdev. It translates to and from Lookdev's own forms, and keeps no state.
 *
 * These are the names in its MCP contract. */
#ifndef ORIGINAL_NAMES_H
#define ORIGINAL_NAMES_H

#define CONTRACT_NAME "lookdevpt"
#define CONTRACT_VERSION "1.0"
#define TOOL_PREFIX CONTRACT_NAME "."
#define URI_PREFIX CONTRACT_NAME "://"

enum {
    ORIGINAL_MCP_PORT = 8777,
    ORIGINAL_SLOT_COUNT = 14, /* the first texture slots, which its clients expect in every material */
};

#endif
