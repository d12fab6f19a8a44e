/* The plug-ins through which OpenUSD reaches the host, and nothing else. */
#ifndef IMPORT_USD_MODULE_HOST_HPP
#define IMPORT_USD_MODULE_HOST_HPP

#include "import/usd/module/module.h"

#include <string>
#include <tbb/version.h> /* OpenUSD's headers test its macros before they include it */

/* Sets OpenUSD up on the first call. NULL ends the use of the last host, and drops the files that it read. */
void host_attach(const UsdHost *host);
/* What OpenUSD first complained of with this host. */
std::string host_first_complaint();

#endif
